package com.example.clinic.scheduling;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.Mockito.when;

import com.example.clinic.domain.staff.PractitionerRepository;
import com.example.clinic.domain.visit.Appointment;
import com.example.clinic.domain.visit.AppointmentRepository;
import com.example.clinic.domain.visit.VisitType;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.mockito.Mock;
import org.mockito.junit.jupiter.MockitoExtension;

@ExtendWith(MockitoExtension.class)
class SlotFinderTest {

    @Mock
    private PractitionerRepository practitioners;

    @Mock
    private AppointmentRepository appointments;

    private SlotFinder finder;

    @BeforeEach
    void setUp() {
        finder = new SlotFinder(practitioners, appointments, new SchedulingProperties());
        when(practitioners.require(7)).thenReturn(Fixtures.practitioner());
    }

    @Test
    void offersTheGapsAroundBookings() {
        Appointment booked = Fixtures.consultation(Fixtures.TUESDAY.atTime(9, 30));
        when(appointments.findDay(7, Fixtures.TUESDAY)).thenReturn(List.of(booked));

        assertThat(finder.freeSlots(7, Fixtures.TUESDAY, VisitType.CONSULTATION))
                .extracting(slot -> slot.start().toLocalTime().toString())
                .containsExactly("09:00", "10:00", "10:15", "10:30");
    }

    @Test
    void offersNothingOnADayOff() {
        assertThat(finder.freeSlots(7, Fixtures.TUESDAY.plusDays(1), VisitType.FOLLOW_UP)).isEmpty();
    }
}
