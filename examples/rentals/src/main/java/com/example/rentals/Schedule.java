package com.example.rentals;

import java.util.ArrayList;
import java.util.List;

/** Who has which car, and when. */
public class Schedule {
    private final List<Booking> bookings = new ArrayList<>();

    public void add(Booking booking) {
        bookings.add(booking);
    }

    public void remove(Booking booking) {
        bookings.remove(booking);
    }

    public boolean isFree(Car car, Period period) {
        for (Booking booking : bookings) {
            if (booking.car().equals(car) && booking.period().overlaps(period)) {
                return false;
            }
        }
        return true;
    }
}
