package com.example.clinic.web.patient;

import com.example.clinic.domain.patient.Patient;
import jakarta.validation.Valid;
import java.net.URI;
import java.util.List;
import lombok.RequiredArgsConstructor;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
@RequestMapping("/api/patients")
@RequiredArgsConstructor
public class PatientController {

    private final PatientService patients;
    private final PatientMapper mapper;

    @GetMapping
    List<PatientDto> search(@RequestParam("q") String query) {
        return patients.search(query).stream().map(mapper::toDto).toList();
    }

    @GetMapping("/{id}")
    PatientDto one(@PathVariable long id) {
        return mapper.toDto(patients.find(id));
    }

    @PostMapping
    ResponseEntity<PatientDto> register(@Valid @RequestBody PatientForm form) {
        Patient patient = patients.register(mapper.toPatient(form));
        return ResponseEntity.created(URI.create("/api/patients/" + patient.getId())).body(mapper.toDto(patient));
    }
}
