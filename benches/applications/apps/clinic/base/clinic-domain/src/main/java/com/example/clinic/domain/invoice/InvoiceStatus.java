package com.example.clinic.domain.invoice;

public enum InvoiceStatus {
    OPEN,
    PAID
}
