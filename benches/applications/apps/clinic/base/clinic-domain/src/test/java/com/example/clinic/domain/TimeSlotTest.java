package com.example.clinic.domain;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.time.Duration;
import java.time.LocalDateTime;
import org.junit.jupiter.api.Test;

class TimeSlotTest {

    private static final LocalDateTime NINE = LocalDateTime.of(2026, 3, 3, 9, 0);
    private static final Duration HALF_HOUR = Duration.ofMinutes(30);

    private final TimeSlot slot = TimeSlot.of(NINE, HALF_HOUR);

    @Test
    void overlapsASlotThatStartsInsideIt() {
        assertTrue(slot.overlaps(TimeSlot.of(NINE.plusMinutes(15), HALF_HOUR)));
    }

    @Test
    void backToBackSlotsDoNotOverlap() {
        assertFalse(slot.overlaps(TimeSlot.of(NINE.plusMinutes(30), HALF_HOUR)));
        assertFalse(slot.overlaps(TimeSlot.of(NINE.minusMinutes(30), HALF_HOUR)));
    }

    @Test
    void cannotBeEmpty() {
        assertThrows(IllegalArgumentException.class, () -> new TimeSlot(NINE, NINE));
    }
}
