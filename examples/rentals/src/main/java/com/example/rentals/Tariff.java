package com.example.rentals;

public class Tariff {
    private static final int WEEK = 7;

    public long priceInCents(Car.Size size, Period period) {
        long days = period.days();
        long paidDays = days < WEEK ? days : days - freeDays(days);
        return paidDays * dailyRate(size);
    }

    /** Every seventh day is free. */
    private long freeDays(long days) {
        long weeks = days / WEEK;
        return weeks * WEEK;
    }

    private long dailyRate(Car.Size size) {
        return size == Car.Size.VAN ? 8_900 : 3_900;
    }
}
