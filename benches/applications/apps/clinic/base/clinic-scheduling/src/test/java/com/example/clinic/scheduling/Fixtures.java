package com.example.clinic.scheduling;

import com.example.clinic.domain.patient.Patient;
import com.example.clinic.domain.staff.Practitioner;
import com.example.clinic.domain.staff.Shift;
import com.example.clinic.domain.visit.Appointment;
import com.example.clinic.domain.visit.VisitType;
import java.time.Clock;
import java.time.DayOfWeek;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.List;

public final class Fixtures {

    public static final LocalDateTime NOW = LocalDateTime.of(2026, 3, 2, 8, 0);
    public static final LocalDate TUESDAY = LocalDate.of(2026, 3, 3);
    public static final Clock CLOCK = Clock.fixed(NOW.toInstant(ZoneOffset.UTC), ZoneOffset.UTC);

    private Fixtures() {
    }

    public static Patient patient() {
        Patient patient = Patient.builder()
                .firstName("Ada")
                .lastName("Marsh")
                .email("ada.marsh@example.com")
                .phone("+13055550101")
                .build();
        patient.setId(1L);
        return patient;
    }

    public static Practitioner practitioner() {
        Practitioner practitioner = Practitioner.builder()
                .name("Dr. Alder")
                .room("101")
                .shifts(List.of(new Shift(DayOfWeek.TUESDAY, LocalTime.of(9, 0), LocalTime.of(11, 0))))
                .build();
        practitioner.setId(7L);
        return practitioner;
    }

    public static Appointment consultation(LocalDateTime start) {
        return Appointment.builder()
                .patient(patient())
                .practitioner(practitioner())
                .type(VisitType.CONSULTATION)
                .startsAt(start)
                .build();
    }
}
