package com.example.clinic.web.patient;

import com.example.clinic.domain.patient.CoverageTier;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.LocalDate;

@JsonInclude(JsonInclude.Include.NON_NULL)
public record PatientDto(
        long id,
        @JsonProperty("mrn") String recordNumber,
        String name,
        LocalDate dateOfBirth,
        String email,
        String phone,
        CoverageTier coverage) {
}
