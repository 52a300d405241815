package com.example.clinic.scheduling.reminder;

import com.example.clinic.domain.patient.ContactChannel;
import com.example.clinic.domain.visit.Appointment;
import com.example.clinic.domain.visit.AppointmentRepository;
import java.time.Clock;
import java.time.LocalDateTime;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

@Service
public class ReminderService {

    private final AppointmentRepository appointments;
    private final Map<ContactChannel, ReminderSender> senders = new EnumMap<>(ContactChannel.class);
    private final Clock clock;
    private final int hoursAhead;

    public ReminderService(
            AppointmentRepository appointments,
            List<ReminderSender> senders,
            Clock clock,
            @Value("${clinic.reminders.hours-ahead:24}") int hoursAhead) {
        this.appointments = appointments;
        senders.forEach(sender -> this.senders.put(sender.channel(), sender));
        this.clock = clock;
        this.hoursAhead = hoursAhead;
    }

    @Transactional
    public int sendDue() {
        LocalDateTime now = LocalDateTime.now(clock);
        int sent = 0;
        for (Appointment appointment : appointments.findDueForReminder(now, now.plusHours(hoursAhead))) {
            ReminderSender sender = senders.get(appointment.getPatient().getChannel());
            if (sender != null) {
                sender.send(appointment);
                appointment.setReminded(true);
                sent++;
            }
        }
        return sent;
    }
}
