package com.example.clinic.domain.staff;

import lombok.Getter;
import lombok.RequiredArgsConstructor;

@Getter
@RequiredArgsConstructor
public enum Specialty {
    GENERAL("General practice", 0),
    PHYSIOTHERAPY("Physiotherapy", 0),
    DERMATOLOGY("Dermatology", 20),
    CARDIOLOGY("Cardiology", 35);

    private final String label;
    private final int surchargePercent;
}
