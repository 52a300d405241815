package com.example.clinic.scheduling.reminder;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.Mockito.when;

import com.example.clinic.domain.patient.ContactChannel;
import com.example.clinic.domain.visit.Appointment;
import com.example.clinic.domain.visit.AppointmentRepository;
import com.example.clinic.scheduling.Fixtures;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.mockito.Mock;
import org.mockito.junit.jupiter.MockitoExtension;

@ExtendWith(MockitoExtension.class)
class ReminderServiceTest {

    @Mock
    private AppointmentRepository appointments;

    private final Outbox outbox = new Outbox();
    private final Appointment appointment = Fixtures.consultation(Fixtures.TUESDAY.atTime(14, 30));

    private ReminderService service;

    @BeforeEach
    void setUp() {
        ReminderTexts texts = new ReminderTexts("Test Clinic");
        List<ReminderSender> senders = List.of(new EmailSender(texts, outbox), new SmsSender(texts, outbox));
        service = new ReminderService(appointments, senders, Fixtures.CLOCK, 36);
        when(appointments.findDueForReminder(Fixtures.NOW, Fixtures.NOW.plusHours(36))).thenReturn(List.of(appointment));
    }

    @Test
    void writesAnEmailByDefault() {
        assertThat(service.sendDue()).isEqualTo(1);

        Outbox.Message message = outbox.drain().get(0);
        assertThat(message.recipient()).isEqualTo("ada.marsh@example.com");
        assertThat(message.text()).startsWith("Dear Ada,").contains("Dr. Alder on Tuesday, March 3 at 2:30 PM");
        assertThat(appointment.isReminded()).isTrue();
    }

    @Test
    void textsThoseWhoPreferIt() {
        appointment.getPatient().setChannel(ContactChannel.SMS);

        service.sendDue();

        Outbox.Message message = outbox.drain().get(0);
        assertThat(message.recipient()).isEqualTo("+13055550101");
        assertThat(message.text()).startsWith("Test Clinic:").endsWith("Reply C to cancel.");
    }

    @Test
    void leavesAloneThoseWhoOptedOut() {
        appointment.getPatient().setChannel(ContactChannel.NONE);

        assertThat(service.sendDue()).isZero();
        assertThat(outbox.drain()).isEmpty();
    }
}
