package com.example.clinic.web.invoice;

import com.example.clinic.domain.invoice.InvoiceStatus;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.List;

public record InvoiceDto(
        String number,
        String patient,
        LocalDate dueOn,
        InvoiceStatus status,
        List<Line> lines,
        BigDecimal total,
        BigDecimal amountDue) {

    public record Line(String code, String description, BigDecimal amount) {
    }
}
