package com.example.clinic.billing.pricing;

import com.example.clinic.domain.Money;
import com.example.clinic.domain.invoice.InvoiceLine;
import com.example.clinic.domain.visit.Appointment;
import java.math.BigDecimal;
import java.util.Optional;
import org.springframework.core.annotation.Order;
import org.springframework.stereotype.Component;

@Component
@Order(3)
public class SeniorDiscount implements PriceAdjustment {

    private static final int SENIOR_AGE = 65;
    private static final int SENIOR_PERCENT = 10;

    @Override
    public Optional<InvoiceLine> lineFor(Appointment appointment) {
        int age = appointment.getPatient().ageOn(appointment.getStartsAt().toLocalDate());
        BigDecimal fee = appointment.getType().getFee();
        if (age >= SENIOR_AGE) {
            return Optional.of(new InvoiceLine("SEN", "Senior discount", Money.percent(fee, SENIOR_PERCENT).negate()));
        }
        return Optional.empty();
    }
}
