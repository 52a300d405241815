package com.example.clinic.domain.invoice;

import java.time.LocalDate;
import java.util.List;
import java.util.Optional;
import org.springframework.data.jpa.repository.JpaRepository;
import org.springframework.data.jpa.repository.Query;

public interface InvoiceRepository extends JpaRepository<Invoice, Long> {

    Optional<Invoice> findByNumber(String number);

    Optional<Invoice> findFirstByNumberStartingWithOrderByNumberDesc(String prefix);

    boolean existsByAppointmentId(long appointmentId);

    List<Invoice> findByStatusAndDueOnBefore(InvoiceStatus status, LocalDate day);

    @Query("select i from Invoice i where i.issuedOn between :from and :to order by i.number")
    List<Invoice> findIssued(LocalDate from, LocalDate to);
}
