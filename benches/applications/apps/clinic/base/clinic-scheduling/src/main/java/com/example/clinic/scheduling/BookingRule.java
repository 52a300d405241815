package com.example.clinic.scheduling;

import com.example.clinic.domain.visit.Appointment;
import java.util.Optional;

public interface BookingRule {

    Optional<String> objection(Appointment wanted);
}
