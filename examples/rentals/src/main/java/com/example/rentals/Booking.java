package com.example.rentals;

public record Booking(Car car, Period period, long priceInCents) {
    public Booking {
        if (priceInCents <= 0) {
            throw new IllegalArgumentException("No price for " + car.plate());
        }
    }
}
