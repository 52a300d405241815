package com.example.clinic.scheduling.reminder;

import com.example.clinic.domain.visit.Appointment;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.Map;
import org.apache.commons.text.StringSubstitutor;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.core.io.ClassPathResource;
import org.springframework.stereotype.Component;

@Component
public class ReminderTexts {

    private static final DateTimeFormatter WHEN = DateTimeFormatter.ofPattern("EEEE, MMMM d 'at' h:mm a", Locale.US);

    private final String clinicName;

    public ReminderTexts(@Value("${clinic.name}") String clinicName) {
        this.clinicName = clinicName;
    }

    public String render(String template, Appointment appointment) {
        Map<String, String> values = Map.of(
                "clinic", clinicName,
                "patient", appointment.getPatient().getFirstName(),
                "practitioner", appointment.getPractitioner().getName(),
                "when", WHEN.format(appointment.getStartsAt()));
        return new StringSubstitutor(values).setEnableUndefinedVariableException(true).replace(load(template));
    }

    private static String load(String template) {
        try {
            return new ClassPathResource("reminders/" + template + ".txt").getContentAsString(StandardCharsets.UTF_8).strip();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
