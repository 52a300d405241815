package com.example.clinic.billing;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.mockito.AdditionalAnswers.returnsFirstArg;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.never;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.when;

import com.example.clinic.billing.pricing.PriceCalculator;
import com.example.clinic.domain.Money;
import com.example.clinic.domain.invoice.Invoice;
import com.example.clinic.domain.invoice.InvoiceRepository;
import com.example.clinic.domain.invoice.InvoiceStatus;
import com.example.clinic.domain.patient.CoverageTier;
import com.example.clinic.domain.visit.Appointment;
import com.example.clinic.domain.visit.AppointmentRepository;
import com.example.clinic.domain.visit.AppointmentStatus;
import java.time.Clock;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.mockito.Mock;
import org.mockito.junit.jupiter.MockitoExtension;

@ExtendWith(MockitoExtension.class)
class InvoiceServiceTest {

    @Mock
    private InvoiceRepository invoices;

    @Mock
    private AppointmentRepository appointments;

    private final Appointment visit = Visits.completed();

    private InvoiceService service;

    @BeforeEach
    void setUp() {
        BillingProperties properties = new BillingProperties();
        Clock clock = Clock.fixed(Instant.parse("2026-03-02T12:00:00Z"), ZoneOffset.UTC);
        PriceCalculator prices = new PriceCalculator(List.of(), properties);
        service = new InvoiceService(invoices, appointments, prices, new InvoiceNumbers(invoices, properties), properties, clock);
    }

    @Test
    void billsACompletedVisit() {
        visit.getPatient().setCoverage(CoverageTier.STANDARD);
        when(appointments.require(4)).thenReturn(visit);
        when(invoices.save(any())).then(returnsFirstArg());

        Invoice invoice = service.create(4);

        assertEquals("INV-2026-0001", invoice.getNumber());
        assertEquals(LocalDate.of(2026, 4, 1), invoice.getDueOn());
        assertEquals(Money.of("24"), invoice.getPatientShare());
    }

    @Test
    void doesNotBillAVisitThatIsStillToCome() {
        visit.setStatus(AppointmentStatus.BOOKED);
        when(appointments.require(4)).thenReturn(visit);

        assertThrows(IllegalStateException.class, () -> service.create(4));
    }

    @Test
    void doesNotBillTwice() {
        when(appointments.require(4)).thenReturn(visit);
        when(invoices.existsByAppointmentId(4)).thenReturn(true);

        assertThrows(IllegalStateException.class, () -> service.create(4));
        verify(invoices, never()).save(any());
    }

    @Test
    void takesPaymentOnce() {
        when(invoices.findByNumber("INV-2026-0009")).thenReturn(Optional.of(Invoice.builder().build()));

        assertEquals(InvoiceStatus.PAID, service.pay("INV-2026-0009").getStatus());
        assertThrows(IllegalStateException.class, () -> service.pay("INV-2026-0009"));
    }
}
