package com.example.clinic.billing;

import com.example.clinic.domain.invoice.InvoiceRepository;
import java.time.LocalDate;
import lombok.RequiredArgsConstructor;
import org.springframework.stereotype.Component;

@Component
@RequiredArgsConstructor
public class InvoiceNumbers {

    private static final String SEQUENCE_FORMAT = "%04d";

    private final InvoiceRepository invoices;
    private final BillingProperties properties;

    public String next(LocalDate day) {
        String prefix = properties.getInvoicePrefix() + "-" + day.getYear() + "-";
        int last = invoices.findFirstByNumberStartingWithOrderByNumberDesc(prefix)
                .map(invoice -> Integer.parseInt(invoice.getNumber().substring(prefix.length())))
                .orElse(0);
        return prefix + String.format(SEQUENCE_FORMAT, last + 1);
    }
}
