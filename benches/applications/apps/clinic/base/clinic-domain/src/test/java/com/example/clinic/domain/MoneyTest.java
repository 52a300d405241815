package com.example.clinic.domain;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.math.BigDecimal;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MoneyTest {

    @Test
    void keepsTwoDecimals() {
        assertEquals("12.00", Money.of("12").toPlainString());
    }

    @ParameterizedTest
    @CsvSource({"80.00, 10, 8.00", "45.00, 35, 15.75", "12.25, 50, 6.13", "0.10, 4, 0.00"})
    void takesPercentages(String amount, int percent, String expected) {
        assertEquals(new BigDecimal(expected), Money.percent(Money.of(amount), percent));
    }
}
