package com.example.rentals;

import java.time.LocalDate;
import java.time.temporal.ChronoUnit;

/** The days from pick-up to drop-off. The drop-off day is not part of it: cars come back in the morning. */
public record Period(LocalDate pickUp, LocalDate dropOff) {
    public Period {
        if (!pickUp.isBefore(dropOff)) {
            throw new IllegalArgumentException("Drop-off must follow pick-up");
        }
    }

    public long days() {
        return ChronoUnit.DAYS.between(pickUp, dropOff);
    }

    /** Whether the two periods need the car on the same day. */
    public boolean overlaps(Period other) {
        return pickUp.isBefore(other.dropOff) && other.pickUp.isBefore(dropOff);
    }
}
