package com.example.clinic.web.invoice;

import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.hasSize;
import static org.hamcrest.Matchers.not;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.get;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.post;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.content;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.jsonPath;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.status;

import com.example.clinic.web.IntegrationTest;
import org.junit.jupiter.api.Test;

class BillingFlowTest extends IntegrationTest {

    @Test
    void billsASeniorsSaturdayPhysical() throws Exception {
        mvc.perform(post("/api/invoices").param("appointment", "4"))
                .andExpect(status().isCreated())
                .andExpect(jsonPath("$.number").value("INV-2026-0004"))
                .andExpect(jsonPath("$.lines[*].code", contains("P10", "WKD", "SEN")))
                .andExpect(jsonPath("$.total").value(165.0))
                .andExpect(jsonPath("$.amountDue").value(105.0))
                .andExpect(jsonPath("$.dueOn").value("2026-04-01"));
    }

    @Test
    void billsALateCancellation() throws Exception {
        mvc.perform(post("/api/appointments/6/cancel")).andExpect(status().isOk());

        mvc.perform(post("/api/invoices").param("appointment", "6"))
                .andExpect(status().isCreated())
                .andExpect(jsonPath("$.amountDue").value(32.0));
    }

    @Test
    void aPaidInvoiceIsNoLongerOverdue() throws Exception {
        mvc.perform(get("/api/invoices/overdue")).andExpect(jsonPath("$[*].number", contains("INV-2026-0001")));

        mvc.perform(post("/api/invoices/INV-2026-0001/payment")).andExpect(status().isOk());

        mvc.perform(get("/api/invoices/overdue")).andExpect(jsonPath("$", hasSize(0)));
    }

    @Test
    void exportsTheLedger() throws Exception {
        mvc.perform(get("/api/invoices/ledger").param("from", "2026-01-01").param("to", "2026-01-31"))
                .andExpect(status().isOk())
                .andExpect(content().contentTypeCompatibleWith("text/csv"))
                .andExpect(content().string(containsString("INV-2026-0001,2026-01-12,\"Marsh, Ada\",80.00,56.00")));
    }

    @Test
    void anOpenInvoiceSaysWhatToPay() throws Exception {
        mvc.perform(get("/invoices/INV-2026-0001"))
                .andExpect(status().isOk())
                .andExpect(content().string(containsString("<td id=\"total\">80.00</td>")))
                .andExpect(content().string(containsString("Please pay $24.00 by 2026-02-11.")));
    }

    @Test
    void aPaidInvoiceSaysThankYou() throws Exception {
        mvc.perform(get("/invoices/INV-2026-0003"))
                .andExpect(content().string(containsString("Paid. Thank you.")))
                .andExpect(content().string(not(containsString("your insurer"))));
    }
}
