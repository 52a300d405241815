package com.example.clinic.scheduling.reminder;

import com.example.clinic.domain.patient.ContactChannel;
import com.example.clinic.domain.visit.Appointment;
import lombok.RequiredArgsConstructor;
import org.apache.commons.lang3.StringUtils;
import org.springframework.stereotype.Component;

@Component
@RequiredArgsConstructor
public class SmsSender implements ReminderSender {

    private static final int MAX_LENGTH = 160;

    private final ReminderTexts texts;
    private final Outbox outbox;

    @Override
    public ContactChannel channel() {
        return ContactChannel.SMS;
    }

    @Override
    public void send(Appointment appointment) {
        String text = StringUtils.abbreviate(texts.render("sms", appointment), MAX_LENGTH);
        outbox.add(new Outbox.Message(channel(), appointment.getPatient().getPhone(), text));
    }
}
