package com.example.clinic.web.invoice;

import com.example.clinic.domain.invoice.Invoice;
import com.example.clinic.domain.invoice.InvoiceLine;
import org.mapstruct.Mapper;
import org.mapstruct.Mapping;

@Mapper
public interface InvoiceMapper {

    @Mapping(target = "patient", source = "appointment.patient.fullName")
    @Mapping(target = "amountDue", source = "patientShare")
    InvoiceDto toDto(Invoice invoice);

    InvoiceDto.Line toLine(InvoiceLine line);
}
