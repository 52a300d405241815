package com.example.clinic.scheduling.reminder;

import com.example.clinic.domain.patient.ContactChannel;
import com.example.clinic.domain.visit.Appointment;
import lombok.RequiredArgsConstructor;
import org.springframework.stereotype.Component;

@Component
@RequiredArgsConstructor
public class EmailSender implements ReminderSender {

    private final ReminderTexts texts;
    private final Outbox outbox;

    @Override
    public ContactChannel channel() {
        return ContactChannel.EMAIL;
    }

    @Override
    public void send(Appointment appointment) {
        String text = texts.render("email", appointment);
        outbox.add(new Outbox.Message(channel(), appointment.getPatient().getEmail(), text));
    }
}
