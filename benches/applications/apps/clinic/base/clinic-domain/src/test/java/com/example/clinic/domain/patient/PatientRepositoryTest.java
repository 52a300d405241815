package com.example.clinic.domain.patient;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.LocalDate;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.data.jpa.test.autoconfigure.DataJpaTest;
import org.springframework.dao.DataIntegrityViolationException;

@DataJpaTest(showSql = false)
class PatientRepositoryTest {

    @Autowired
    private PatientRepository patients;

    @Test
    void searchesCurrentPatientsByTheStartOfTheLastName() {
        assertThat(patients.search("mar")).extracting(Patient::getLastName).containsExactly("Marlow", "Marsh");
    }

    @Test
    void findsByRecordNumber() {
        Patient patient = patients.findByRecordNumber("MR000002-2").orElseThrow();

        assertThat(patient.getFullName()).isEqualTo("Bruno Marlow");
        assertThat(patient.ageOn(LocalDate.of(2026, 3, 2))).isEqualTo(73);
    }

    @Test
    void comparesEmailAddressesWithoutCase() {
        assertThat(patients.existsByEmailIgnoreCase("Ada.Marsh@Example.com")).isTrue();
    }

    @Test
    void recordNumbersAreUnique() {
        Patient twin = Patient.builder()
                .recordNumber("MR000001-1")
                .firstName("Finn")
                .lastName("Marsh")
                .dateOfBirth(LocalDate.of(1985, 4, 12))
                .build();

        assertThatThrownBy(() -> patients.saveAndFlush(twin)).isInstanceOf(DataIntegrityViolationException.class);
    }
}
