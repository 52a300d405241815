package com.example.clinic.billing;

import com.example.clinic.billing.pricing.PriceCalculator;
import com.example.clinic.domain.NotFoundException;
import com.example.clinic.domain.invoice.Invoice;
import com.example.clinic.domain.invoice.InvoiceRepository;
import com.example.clinic.domain.invoice.InvoiceStatus;
import com.example.clinic.domain.visit.Appointment;
import com.example.clinic.domain.visit.AppointmentRepository;
import java.time.Clock;
import java.time.LocalDate;
import java.util.List;
import lombok.RequiredArgsConstructor;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

@Service
@Transactional
@RequiredArgsConstructor
public class InvoiceService {

    private final InvoiceRepository invoices;
    private final AppointmentRepository appointments;
    private final PriceCalculator prices;
    private final InvoiceNumbers numbers;
    private final BillingProperties properties;
    private final Clock clock;

    public Invoice create(long appointmentId) {
        Appointment appointment = appointments.require(appointmentId);
        if (!appointment.getStatus().isBillable()) {
            throw new IllegalStateException("A " + appointment.getStatus() + " appointment cannot be billed");
        }
        if (invoices.existsByAppointmentId(appointmentId)) {
            throw new IllegalStateException("Appointment " + appointmentId + " is already billed");
        }
        LocalDate today = LocalDate.now(clock);
        Invoice invoice = Invoice.builder()
                .number(numbers.next(today))
                .appointment(appointment)
                .issuedOn(today)
                .dueOn(today.plusDays(properties.getPaymentDays()))
                .lines(prices.linesFor(appointment))
                .build();
        invoice.setInsurerShare(prices.insurerShare(appointment, invoice.getTotal()));
        return invoices.save(invoice);
    }

    public Invoice pay(String number) {
        Invoice invoice = find(number);
        if (invoice.getStatus() != InvoiceStatus.OPEN) {
            throw new IllegalStateException("Invoice " + number + " is " + invoice.getStatus());
        }
        invoice.setStatus(InvoiceStatus.PAID);
        return invoice;
    }

    public Invoice find(String number) {
        return invoices.findByNumber(number).orElseThrow(() -> new NotFoundException("Invoice", number));
    }

    public List<Invoice> overdue() {
        return invoices.findByStatusAndDueOnBefore(InvoiceStatus.OPEN, LocalDate.now(clock));
    }
}
