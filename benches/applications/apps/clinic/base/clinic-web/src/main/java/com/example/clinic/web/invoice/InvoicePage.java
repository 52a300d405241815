package com.example.clinic.web.invoice;

import com.example.clinic.billing.InvoiceService;
import lombok.RequiredArgsConstructor;
import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;

@Controller
@RequiredArgsConstructor
public class InvoicePage {

    private final InvoiceService invoices;

    @GetMapping("/invoices/{number}")
    String show(@PathVariable String number, Model model) {
        model.addAttribute("invoice", invoices.find(number));
        return "invoices/invoice";
    }
}
