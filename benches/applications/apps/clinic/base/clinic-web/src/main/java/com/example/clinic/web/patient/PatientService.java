package com.example.clinic.web.patient;

import com.example.clinic.domain.patient.Patient;
import com.example.clinic.domain.patient.PatientRepository;
import com.example.clinic.domain.patient.RecordNumbers;
import java.util.List;
import lombok.RequiredArgsConstructor;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.text.WordUtils;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

@Service
@RequiredArgsConstructor
public class PatientService {

    private final PatientRepository patients;

    @Transactional
    public Patient register(Patient patient) {
        if (StringUtils.isNotBlank(patient.getEmail()) && patients.existsByEmailIgnoreCase(patient.getEmail())) {
            throw new IllegalStateException(patient.getEmail() + " is already registered");
        }
        patient.setLastName(WordUtils.capitalize(patient.getLastName().strip(), ' ', '-'));
        Patient saved = patients.save(patient);
        saved.setRecordNumber(RecordNumbers.of(saved.getId()));
        return saved;
    }

    public Patient find(long id) {
        return patients.require(id);
    }

    public List<Patient> search(String query) {
        return patients.search(query.strip());
    }
}
