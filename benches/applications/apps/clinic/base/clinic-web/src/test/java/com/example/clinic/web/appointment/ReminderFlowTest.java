package com.example.clinic.web.appointment;

import static org.assertj.core.api.Assertions.assertThat;

import com.example.clinic.scheduling.reminder.Outbox;
import com.example.clinic.scheduling.reminder.ReminderService;
import com.example.clinic.web.IntegrationTest;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;

class ReminderFlowTest extends IntegrationTest {

    @Autowired
    private ReminderService reminders;

    @Autowired
    private Outbox outbox;

    @BeforeEach
    void emptyTheOutbox() {
        outbox.drain();
    }

    @Test
    void remindsTomorrowsPatientsInTheWayTheyChose() {
        reminders.sendDue();

        assertThat(outbox.drain())
                .allSatisfy(message -> assertThat(message.text()).contains("Bayside Clinic"))
                .extracting(Outbox.Message::recipient)
                .containsExactly("ada.marsh@example.com", "+13055550102");
    }

    @Test
    void remindsNobodyTwice() {
        reminders.sendDue();

        assertThat(reminders.sendDue()).isZero();
    }
}
