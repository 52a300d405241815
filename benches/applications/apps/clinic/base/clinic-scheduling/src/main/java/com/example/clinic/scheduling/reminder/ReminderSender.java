package com.example.clinic.scheduling.reminder;

import com.example.clinic.domain.patient.ContactChannel;
import com.example.clinic.domain.visit.Appointment;

public interface ReminderSender {

    ContactChannel channel();

    void send(Appointment appointment);
}
