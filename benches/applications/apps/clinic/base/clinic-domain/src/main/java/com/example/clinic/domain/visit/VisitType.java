package com.example.clinic.domain.visit;

import com.example.clinic.domain.Money;
import java.math.BigDecimal;
import java.time.Duration;
import lombok.Getter;

@Getter
public enum VisitType {
    CONSULTATION("C10", 30, "80.00"),
    FOLLOW_UP("C20", 15, "45.00"),
    PHYSICAL("P10", 60, "150.00"),
    VACCINATION("V10", 15, "25.00");

    private final String billingCode;
    private final Duration length;
    private final BigDecimal fee;

    VisitType(String billingCode, int minutes, String fee) {
        this.billingCode = billingCode;
        this.length = Duration.ofMinutes(minutes);
        this.fee = Money.of(fee);
    }
}
