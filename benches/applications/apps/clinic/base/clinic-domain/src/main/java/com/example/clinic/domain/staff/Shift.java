package com.example.clinic.domain.staff;

import com.example.clinic.domain.TimeSlot;
import jakarta.persistence.Embeddable;
import jakarta.persistence.EnumType;
import jakarta.persistence.Enumerated;
import java.time.DayOfWeek;
import java.time.LocalTime;
import lombok.AccessLevel;
import lombok.AllArgsConstructor;
import lombok.Getter;
import lombok.NoArgsConstructor;

@Embeddable
@Getter
@NoArgsConstructor(access = AccessLevel.PROTECTED)
@AllArgsConstructor
public class Shift {

    @Enumerated(EnumType.STRING)
    private DayOfWeek weekday;

    private LocalTime opensAt;

    private LocalTime closesAt;

    public boolean covers(TimeSlot slot) {
        return slot.start().getDayOfWeek() == weekday
                && !slot.start().toLocalTime().isBefore(opensAt)
                && !slot.end().toLocalTime().isAfter(closesAt);
    }
}
