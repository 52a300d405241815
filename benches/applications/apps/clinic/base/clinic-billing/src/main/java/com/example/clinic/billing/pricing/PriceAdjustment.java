package com.example.clinic.billing.pricing;

import com.example.clinic.domain.invoice.InvoiceLine;
import com.example.clinic.domain.visit.Appointment;
import java.util.Optional;

public interface PriceAdjustment {

    Optional<InvoiceLine> lineFor(Appointment appointment);
}
