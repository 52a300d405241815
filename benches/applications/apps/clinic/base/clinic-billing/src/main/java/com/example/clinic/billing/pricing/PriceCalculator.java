package com.example.clinic.billing.pricing;

import com.example.clinic.billing.BillingProperties;
import com.example.clinic.domain.Money;
import com.example.clinic.domain.invoice.InvoiceLine;
import com.example.clinic.domain.patient.CoverageTier;
import com.example.clinic.domain.visit.Appointment;
import com.example.clinic.domain.visit.AppointmentStatus;
import com.example.clinic.domain.visit.VisitType;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import lombok.RequiredArgsConstructor;
import org.springframework.stereotype.Service;

@Service
@RequiredArgsConstructor
public class PriceCalculator {

    private final List<PriceAdjustment> adjustments;
    private final BillingProperties properties;

    public List<InvoiceLine> linesFor(Appointment appointment) {
        VisitType type = appointment.getType();
        List<InvoiceLine> lines = new ArrayList<>();
        if (appointment.getStatus() == AppointmentStatus.CANCELLED_LATE) {
            BigDecimal fee = Money.percent(type.getFee(), properties.getLateCancellationPercent());
            lines.add(new InvoiceLine("CXL", "Late cancellation", fee));
            return lines;
        }
        String name = type.name().replace('_', '-');
        String description = name.charAt(0) + name.substring(1).toLowerCase(Locale.ROOT);
        lines.add(new InvoiceLine(type.getBillingCode(), description, type.getFee()));
        for (PriceAdjustment adjustment : adjustments) {
            adjustment.lineFor(appointment).ifPresent(lines::add);
        }
        return lines;
    }

    public BigDecimal insurerShare(Appointment appointment, BigDecimal total) {
        if (appointment.getStatus() != AppointmentStatus.COMPLETED) {
            return Money.ZERO;
        }
        CoverageTier tier = appointment.getPatient().getCoverage();
        return Money.percent(total, tier.getPercent()).min(tier.getCapPerVisit());
    }
}
