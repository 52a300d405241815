package com.example.clinic.web.appointment;

import com.example.clinic.domain.visit.VisitType;
import jakarta.validation.constraints.NotNull;
import jakarta.validation.constraints.Size;
import java.time.LocalDateTime;

public record BookingRequest(
        @NotNull Long patientId,
        @NotNull Long practitionerId,
        @NotNull VisitType type,
        @NotNull LocalDateTime start,
        @Size(max = 200) String reason) {
}
