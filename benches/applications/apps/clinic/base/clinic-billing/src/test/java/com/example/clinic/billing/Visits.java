package com.example.clinic.billing;

import com.example.clinic.domain.patient.Patient;
import com.example.clinic.domain.staff.Practitioner;
import com.example.clinic.domain.staff.Specialty;
import com.example.clinic.domain.visit.Appointment;
import com.example.clinic.domain.visit.AppointmentStatus;
import com.example.clinic.domain.visit.VisitType;
import java.time.LocalDate;

/** Builds completed visits: by default a weekday consultation of an uninsured adult. */
public final class Visits {

    public static final LocalDate MONDAY = LocalDate.of(2026, 3, 2);

    private Visits() {
    }

    public static Appointment completed() {
        Patient patient = Patient.builder()
                .firstName("Ada")
                .lastName("Marsh")
                .dateOfBirth(LocalDate.of(1985, 4, 12))
                .build();
        return Appointment.builder()
                .patient(patient)
                .practitioner(Practitioner.builder().name("Dr. Alder").specialty(Specialty.GENERAL).build())
                .type(VisitType.CONSULTATION)
                .startsAt(MONDAY.atTime(10, 0))
                .status(AppointmentStatus.COMPLETED)
                .build();
    }
}
