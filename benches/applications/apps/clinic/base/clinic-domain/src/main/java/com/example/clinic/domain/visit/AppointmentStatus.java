package com.example.clinic.domain.visit;

import lombok.Getter;
import lombok.RequiredArgsConstructor;

@Getter
@RequiredArgsConstructor
public enum AppointmentStatus {
    BOOKED(true, false),
    COMPLETED(true, true),
    CANCELLED(false, false),
    CANCELLED_LATE(false, true);

    private final boolean holdingSlot;
    private final boolean billable;
}
