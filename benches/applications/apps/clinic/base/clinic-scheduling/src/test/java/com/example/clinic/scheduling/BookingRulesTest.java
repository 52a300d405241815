package com.example.clinic.scheduling;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.Mockito.when;

import com.example.clinic.domain.visit.Appointment;
import com.example.clinic.domain.visit.AppointmentRepository;
import com.example.clinic.domain.visit.AppointmentStatus;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.mockito.Mock;
import org.mockito.junit.jupiter.MockitoExtension;

@ExtendWith(MockitoExtension.class)
class BookingRulesTest {

    @Mock
    private AppointmentRepository appointments;

    private final LeadTimeRule leadTime = new LeadTimeRule(new SchedulingProperties(), Fixtures.CLOCK);

    @Test
    void needsTwoHoursOfNotice() {
        assertThat(leadTime.objection(Fixtures.consultation(Fixtures.NOW.plusMinutes(119)))).contains("too-soon");
        assertThat(leadTime.objection(Fixtures.consultation(Fixtures.NOW.plusHours(2)))).isEmpty();
    }

    @Test
    void booksThreeMonthsAheadAtMost() {
        assertThat(leadTime.objection(Fixtures.consultation(Fixtures.NOW.plusDays(90)))).isEmpty();
        assertThat(leadTime.objection(Fixtures.consultation(Fixtures.NOW.plusDays(91)))).contains("too-far");
    }

    @Test
    void aVisitMustEndWithinTheShift() {
        ShiftRule rule = new ShiftRule();

        assertThat(rule.objection(Fixtures.consultation(Fixtures.TUESDAY.atTime(10, 30)))).isEmpty();
        assertThat(rule.objection(Fixtures.consultation(Fixtures.TUESDAY.atTime(10, 45)))).contains("off-duty");
    }

    @Test
    void aBookedSlotIsTaken() {
        Appointment booked = Fixtures.consultation(Fixtures.TUESDAY.atTime(9, 0));
        when(appointments.findDay(7, Fixtures.TUESDAY)).thenReturn(List.of(booked));

        Appointment wanted = Fixtures.consultation(Fixtures.TUESDAY.atTime(9, 15));

        assertThat(new OverlapRule(appointments).objection(wanted)).contains("slot-taken");
    }

    @Test
    void aCancelledSlotIsFreeAgain() {
        Appointment cancelled = Fixtures.consultation(Fixtures.TUESDAY.atTime(9, 0));
        cancelled.close(AppointmentStatus.CANCELLED_LATE);
        when(appointments.findDay(7, Fixtures.TUESDAY)).thenReturn(List.of(cancelled));

        Appointment wanted = Fixtures.consultation(Fixtures.TUESDAY.atTime(9, 0));

        assertThat(new OverlapRule(appointments).objection(wanted)).isEmpty();
    }
}
