package com.example.clinic.scheduling;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.AdditionalAnswers.returnsFirstArg;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.never;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.when;

import com.example.clinic.domain.patient.PatientRepository;
import com.example.clinic.domain.staff.PractitionerRepository;
import com.example.clinic.domain.visit.Appointment;
import com.example.clinic.domain.visit.AppointmentRepository;
import com.example.clinic.domain.visit.AppointmentStatus;
import com.example.clinic.domain.visit.VisitType;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.mockito.Mock;
import org.mockito.junit.jupiter.MockitoExtension;

@ExtendWith(MockitoExtension.class)
class BookingServiceTest {

    private static final LocalDateTime START = Fixtures.TUESDAY.atTime(9, 30);

    @Mock
    private AppointmentRepository appointments;

    @Mock
    private PatientRepository patients;

    @Mock
    private PractitionerRepository practitioners;

    @Mock
    private BookingRule rule;

    private BookingService service;

    @BeforeEach
    void setUp() {
        service = new BookingService(appointments, patients, practitioners, List.of(rule), new SchedulingProperties(), Fixtures.CLOCK);
    }

    @Test
    void savesABookingThatNoRuleObjectsTo() {
        when(patients.require(1)).thenReturn(Fixtures.patient());
        when(practitioners.require(7)).thenReturn(Fixtures.practitioner());
        when(appointments.save(any())).then(returnsFirstArg());

        Appointment booked = service.book(1, 7, VisitType.PHYSICAL, START, "Annual physical");

        assertThat(booked.getStatus()).isEqualTo(AppointmentStatus.BOOKED);
        assertThat(booked.getSlot().end()).isEqualTo(Fixtures.TUESDAY.atTime(10, 30));
    }

    @Test
    void savesNothingWhenARuleObjects() {
        when(rule.objection(any())).thenReturn(Optional.of("off-duty"));

        assertThatThrownBy(() -> service.book(1, 7, VisitType.FOLLOW_UP, START, null))
                .isInstanceOf(BookingRefusedException.class)
                .hasMessageContaining("off-duty");
        verify(appointments, never()).save(any());
    }

    @Test
    void cancellingADayAheadIsFree() {
        when(appointments.require(5)).thenReturn(Fixtures.consultation(Fixtures.NOW.plusHours(24)));

        assertThat(service.cancel(5).getStatus()).isEqualTo(AppointmentStatus.CANCELLED);
    }

    @Test
    void cancellingOnTheDayIsLate() {
        when(appointments.require(5)).thenReturn(Fixtures.consultation(Fixtures.NOW.plusHours(3)));

        assertThat(service.cancel(5).getStatus()).isEqualTo(AppointmentStatus.CANCELLED_LATE);
    }

    @Test
    void aCompletedVisitCannotBeCancelled() {
        when(appointments.require(5)).thenReturn(Fixtures.consultation(START));
        service.complete(5);

        assertThatThrownBy(() -> service.cancel(5)).isInstanceOf(IllegalStateException.class);
    }
}
