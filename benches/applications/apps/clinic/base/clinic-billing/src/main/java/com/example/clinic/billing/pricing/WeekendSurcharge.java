package com.example.clinic.billing.pricing;

import com.example.clinic.billing.BillingProperties;
import com.example.clinic.domain.Money;
import com.example.clinic.domain.invoice.InvoiceLine;
import com.example.clinic.domain.visit.Appointment;
import java.math.BigDecimal;
import java.time.DayOfWeek;
import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;
import lombok.RequiredArgsConstructor;
import org.springframework.core.annotation.Order;
import org.springframework.stereotype.Component;

@Component
@Order(2)
@RequiredArgsConstructor
public class WeekendSurcharge implements PriceAdjustment {

    private static final Set<DayOfWeek> WEEKEND = EnumSet.of(DayOfWeek.SATURDAY, DayOfWeek.SUNDAY);

    private final BillingProperties properties;

    @Override
    public Optional<InvoiceLine> lineFor(Appointment appointment) {
        if (!WEEKEND.contains(appointment.getStartsAt().getDayOfWeek())) {
            return Optional.empty();
        }
        BigDecimal amount = Money.percent(appointment.getType().getFee(), properties.getWeekendPercent());
        return Optional.of(new InvoiceLine("WKD", "Weekend surcharge", amount));
    }
}
