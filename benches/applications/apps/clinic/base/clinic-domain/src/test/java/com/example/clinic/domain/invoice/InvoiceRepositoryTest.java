package com.example.clinic.domain.invoice;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.LocalDate;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.data.jpa.test.autoconfigure.DataJpaTest;

@DataJpaTest(showSql = false)
class InvoiceRepositoryTest {

    @Autowired
    private InvoiceRepository invoices;

    @Test
    void addsUpTheLines() {
        Invoice invoice = invoices.findByNumber("INV-2026-0002").orElseThrow();

        assertThat(invoice.getLines()).extracting(InvoiceLine::getCode).containsExactly("C10", "SPC", "SEN");
        assertThat(invoice.getTotal()).isEqualByComparingTo("100.00");
        assertThat(invoice.getPatientShare()).isEqualByComparingTo("50.00");
    }

    @Test
    void findsInvoicesIssuedInAPeriod() {
        List<Invoice> february = invoices.findIssued(LocalDate.of(2026, 2, 1), LocalDate.of(2026, 2, 28));

        assertThat(february).extracting(Invoice::getNumber).containsExactly("INV-2026-0002", "INV-2026-0003");
    }
}
