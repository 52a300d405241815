package com.example.clinic.scheduling;

import com.example.clinic.domain.visit.Appointment;
import java.time.Clock;
import java.time.LocalDateTime;
import java.util.Optional;
import lombok.RequiredArgsConstructor;
import org.springframework.core.annotation.Order;
import org.springframework.stereotype.Component;

@Component
@Order(10)
@RequiredArgsConstructor
public class LeadTimeRule implements BookingRule {

    private final SchedulingProperties properties;
    private final Clock clock;

    @Override
    public Optional<String> objection(Appointment wanted) {
        LocalDateTime now = LocalDateTime.now(clock);
        if (wanted.getStartsAt().isBefore(now.plus(properties.getLeadTime()))) {
            return Optional.of("too-soon");
        }
        if (wanted.getStartsAt().isAfter(now.plusDays(properties.getHorizonDays()))) {
            return Optional.of("too-far");
        }
        return Optional.empty();
    }
}
