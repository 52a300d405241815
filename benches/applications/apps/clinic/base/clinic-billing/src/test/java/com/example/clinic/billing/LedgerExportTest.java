package com.example.clinic.billing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.Mockito.when;

import com.example.clinic.domain.Money;
import com.example.clinic.domain.invoice.Invoice;
import com.example.clinic.domain.invoice.InvoiceLine;
import com.example.clinic.domain.invoice.InvoiceRepository;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.mockito.InjectMocks;
import org.mockito.Mock;
import org.mockito.junit.jupiter.MockitoExtension;

@ExtendWith(MockitoExtension.class)
class LedgerExportTest {

    @Mock
    private InvoiceRepository invoices;

    @InjectMocks
    private LedgerExport export;

    @Test
    void writesARowForEachInvoice() {
        Invoice invoice = Invoice.builder()
                .number("INV-2026-0042")
                .appointment(Visits.completed())
                .issuedOn(Visits.MONDAY)
                .lines(List.of(new InvoiceLine("C10", "Consultation", Money.of("80"))))
                .insurerShare(Money.of("56"))
                .build();
        when(invoices.findIssued(Visits.MONDAY, Visits.MONDAY)).thenReturn(List.of(invoice));

        assertThat(export.csv(Visits.MONDAY, Visits.MONDAY)).isEqualTo("""
                number,issued,patient,total,insurer
                INV-2026-0042,2026-03-02,"Marsh, Ada",80.00,56.00
                """);
    }
}
