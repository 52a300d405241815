package com.example.clinic.domain.visit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.LocalDate;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.data.jpa.test.autoconfigure.DataJpaTest;

@DataJpaTest(showSql = false)
class AppointmentRepositoryTest {

    private static final LocalDate TUESDAY = LocalDate.of(2026, 3, 3);

    @Autowired
    private AppointmentRepository appointments;

    @Test
    void listsAPractitionersDayInOrder() {
        assertThat(appointments.findDay(1, TUESDAY)).extracting(Appointment::getId).containsExactly(5L, 6L, 7L);
    }

    @Test
    void remindsOnlyOfBookedVisitsAndOnlyOnce() {
        List<Appointment> due = appointments.findDueForReminder(TUESDAY.atStartOfDay(), TUESDAY.atTime(18, 0));

        assertThat(due).extracting(Appointment::getId).containsExactly(5L, 6L);
    }

    @Test
    void reportsAnUnknownId() {
        assertThatThrownBy(() -> appointments.require(99)).hasMessage("Appointment 99 was not found");
    }
}
