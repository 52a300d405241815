package com.example.clinic.web.invoice;

import com.example.clinic.billing.InvoiceService;
import com.example.clinic.billing.LedgerExport;
import java.time.LocalDate;
import java.util.List;
import lombok.RequiredArgsConstructor;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

@RestController
@RequestMapping("/api/invoices")
@RequiredArgsConstructor
public class InvoiceController {

    private final InvoiceService invoices;
    private final LedgerExport ledger;
    private final InvoiceMapper mapper;

    @PostMapping
    @ResponseStatus(HttpStatus.CREATED)
    InvoiceDto create(@RequestParam long appointment) {
        return mapper.toDto(invoices.create(appointment));
    }

    @GetMapping("/{number}")
    InvoiceDto one(@PathVariable String number) {
        return mapper.toDto(invoices.find(number));
    }

    @PostMapping("/{number}/payment")
    InvoiceDto pay(@PathVariable String number) {
        return mapper.toDto(invoices.pay(number));
    }

    @GetMapping("/overdue")
    List<InvoiceDto> overdue() {
        return invoices.overdue().stream().map(mapper::toDto).toList();
    }

    @GetMapping(path = "/ledger", produces = "text/csv")
    String ledger(@RequestParam LocalDate from, @RequestParam LocalDate to) {
        return ledger.csv(from, to);
    }
}
