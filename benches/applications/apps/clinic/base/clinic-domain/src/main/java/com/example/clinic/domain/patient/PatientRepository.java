package com.example.clinic.domain.patient;

import com.example.clinic.domain.NotFoundException;
import java.util.List;
import java.util.Optional;
import org.springframework.data.jpa.repository.JpaRepository;
import org.springframework.data.jpa.repository.Query;
import org.springframework.data.repository.query.Param;

public interface PatientRepository extends JpaRepository<Patient, Long> {

    Optional<Patient> findByRecordNumber(String recordNumber);

    boolean existsByEmailIgnoreCase(String email);

    @Query("""
            select p from Patient p
            where p.archived = false
              and lower(p.lastName) like lower(concat(:prefix, '%'))
            order by p.lastName, p.firstName
            """)
    List<Patient> search(@Param("prefix") String prefix);

    default Patient require(long id) {
        return findById(id).orElseThrow(() -> new NotFoundException("Patient", id));
    }
}
