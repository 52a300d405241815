package com.example.clinic.web.appointment;

import com.example.clinic.domain.visit.AppointmentStatus;
import com.example.clinic.domain.visit.VisitType;
import com.fasterxml.jackson.annotation.JsonFormat;
import java.time.LocalDateTime;

public record AppointmentDto(
        long id,
        String patient,
        String practitioner,
        VisitType type,
        @JsonFormat(pattern = "yyyy-MM-dd'T'HH:mm") LocalDateTime start,
        @JsonFormat(pattern = "yyyy-MM-dd'T'HH:mm") LocalDateTime end,
        AppointmentStatus status) {
}
