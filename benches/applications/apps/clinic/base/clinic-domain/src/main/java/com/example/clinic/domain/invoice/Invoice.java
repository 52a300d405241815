package com.example.clinic.domain.invoice;

import com.example.clinic.domain.BaseEntity;
import com.example.clinic.domain.Money;
import com.example.clinic.domain.visit.Appointment;
import jakarta.persistence.CollectionTable;
import jakarta.persistence.Column;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Entity;
import jakarta.persistence.EnumType;
import jakarta.persistence.Enumerated;
import jakarta.persistence.FetchType;
import jakarta.persistence.JoinColumn;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.OrderColumn;
import jakarta.persistence.Table;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import lombok.AllArgsConstructor;
import lombok.Builder;
import lombok.Getter;
import lombok.NoArgsConstructor;
import lombok.Setter;

@Entity
@Table(name = "invoices")
@Getter
@Setter
@Builder
@NoArgsConstructor
@AllArgsConstructor
public class Invoice extends BaseEntity {

    @Column(name = "invoice_number", nullable = false, unique = true)
    private String number;

    @ManyToOne(optional = false)
    private Appointment appointment;

    private LocalDate issuedOn;

    private LocalDate dueOn;

    @Enumerated(EnumType.STRING)
    @Builder.Default
    private InvoiceStatus status = InvoiceStatus.OPEN;

    @Builder.Default
    private BigDecimal insurerShare = Money.ZERO;

    @ElementCollection(fetch = FetchType.EAGER)
    @CollectionTable(name = "invoice_lines", joinColumns = @JoinColumn(name = "invoice_id"))
    @OrderColumn(name = "line_index")
    @Builder.Default
    private List<InvoiceLine> lines = new ArrayList<>();

    public BigDecimal getTotal() {
        BigDecimal total = Money.ZERO;
        for (InvoiceLine line : lines) {
            total = total.add(line.getAmount());
        }
        return total;
    }

    public BigDecimal getPatientShare() {
        return getTotal().subtract(insurerShare);
    }
}
