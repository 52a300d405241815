package com.example.clinic.scheduling;

import com.example.clinic.domain.visit.Appointment;
import com.example.clinic.domain.visit.AppointmentRepository;
import java.time.LocalDate;
import java.util.Optional;
import lombok.RequiredArgsConstructor;
import org.springframework.core.annotation.Order;
import org.springframework.stereotype.Component;

@Component
@Order(30)
@RequiredArgsConstructor
public class OverlapRule implements BookingRule {

    private final AppointmentRepository appointments;

    @Override
    public Optional<String> objection(Appointment wanted) {
        LocalDate day = wanted.getStartsAt().toLocalDate();
        boolean taken = appointments.findDay(wanted.getPractitioner().getId(), day).stream()
                .filter(other -> other.getStatus().isHoldingSlot())
                .anyMatch(other -> other.getSlot().overlaps(wanted.getSlot()));
        return taken ? Optional.of("slot-taken") : Optional.empty();
    }
}
