package com.example.clinic.billing;

import com.example.clinic.domain.invoice.Invoice;
import com.example.clinic.domain.invoice.InvoiceRepository;
import com.example.clinic.domain.patient.Patient;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.time.LocalDate;
import lombok.RequiredArgsConstructor;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVPrinter;
import org.springframework.stereotype.Service;

/** The file that the accountant imports. */
@Service
@RequiredArgsConstructor
public class LedgerExport {

    private static final CSVFormat FORMAT = CSVFormat.DEFAULT.builder()
            .setHeader("number", "issued", "patient", "total", "insurer")
            .setRecordSeparator("\n")
            .get();

    private final InvoiceRepository invoices;

    public String csv(LocalDate from, LocalDate to) {
        StringWriter out = new StringWriter();
        try (CSVPrinter printer = new CSVPrinter(out, FORMAT)) {
            for (Invoice invoice : invoices.findIssued(from, to)) {
                Patient patient = invoice.getAppointment().getPatient();
                printer.printRecord(
                        invoice.getNumber(),
                        invoice.getIssuedOn(),
                        patient.getLastName() + ", " + patient.getFirstName(),
                        invoice.getTotal(),
                        invoice.getInsurerShare());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return out.toString();
    }
}
