package com.example.clinic.domain;

import java.time.Duration;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;

public record TimeSlot(LocalDateTime start, LocalDateTime end) {

    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("HH:mm");

    public TimeSlot {
        if (!end.isAfter(start)) {
            throw new IllegalArgumentException("A slot must end after it starts: " + start + " to " + end);
        }
    }

    public static TimeSlot of(LocalDateTime start, Duration length) {
        return new TimeSlot(start, start.plus(length));
    }

    public boolean overlaps(TimeSlot other) {
        return start.isBefore(other.end) && other.start.isBefore(end);
    }

    public String label() {
        return TIME.format(start) + "–" + TIME.format(end);
    }
}
