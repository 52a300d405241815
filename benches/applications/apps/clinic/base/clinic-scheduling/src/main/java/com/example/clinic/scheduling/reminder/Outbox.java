package com.example.clinic.scheduling.reminder;

import com.example.clinic.domain.patient.ContactChannel;
import java.util.ArrayList;
import java.util.List;
import org.springframework.stereotype.Component;

/** Holds messages until the gateway collects them. */
@Component
public class Outbox {

    public record Message(ContactChannel channel, String recipient, String text) {
    }

    private final List<Message> messages = new ArrayList<>();

    public synchronized void add(Message message) {
        messages.add(message);
    }

    public synchronized List<Message> drain() {
        List<Message> drained = List.copyOf(messages);
        messages.clear();
        return drained;
    }
}
