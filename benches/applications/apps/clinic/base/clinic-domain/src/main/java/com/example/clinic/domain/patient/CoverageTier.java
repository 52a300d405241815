package com.example.clinic.domain.patient;

import com.example.clinic.domain.Money;
import java.math.BigDecimal;
import lombok.Getter;

@Getter
public enum CoverageTier {
    SELF_PAY(0, "0"),
    BASIC(50, "60"),
    STANDARD(70, "120"),
    PREMIUM(90, "400");

    private final int percent;
    private final BigDecimal capPerVisit;

    CoverageTier(int percent, String capPerVisit) {
        this.percent = percent;
        this.capPerVisit = Money.of(capPerVisit);
    }
}
