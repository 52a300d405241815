package com.example.rentals;

public record Booking(Car car, Period period, long priceInCents) {}
