package com.example.clinic.scheduling;

import com.example.clinic.domain.visit.Appointment;
import java.util.Optional;
import org.springframework.core.annotation.Order;
import org.springframework.stereotype.Component;

@Component
@Order(20)
public class ShiftRule implements BookingRule {

    @Override
    public Optional<String> objection(Appointment wanted) {
        return wanted.getPractitioner().worksDuring(wanted.getSlot()) ? Optional.empty() : Optional.of("off-duty");
    }
}
