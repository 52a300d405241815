package com.example.clinic.billing.pricing;

import com.example.clinic.domain.Money;
import com.example.clinic.domain.invoice.InvoiceLine;
import com.example.clinic.domain.staff.Specialty;
import com.example.clinic.domain.visit.Appointment;
import java.math.BigDecimal;
import java.util.Optional;
import org.springframework.core.annotation.Order;
import org.springframework.stereotype.Component;

@Component
@Order(1)
public class SpecialistSurcharge implements PriceAdjustment {

    @Override
    public Optional<InvoiceLine> lineFor(Appointment appointment) {
        Specialty specialty = appointment.getPractitioner().getSpecialty();
        if (specialty.getSurchargePercent() == 0) {
            return Optional.empty();
        }
        BigDecimal amount = Money.percent(appointment.getType().getFee(), specialty.getSurchargePercent());
        return Optional.of(new InvoiceLine("SPC", specialty.getLabel() + " surcharge", amount));
    }
}
