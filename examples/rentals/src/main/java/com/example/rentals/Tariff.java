package com.example.rentals;

public class Tariff {
    /** Every seventh day is free. */
    public long priceInCents(Car.Size size, Period period) {
        long paidDays = period.days() - period.days() / 7;
        return paidDays * dailyRate(size);
    }

    private long dailyRate(Car.Size size) {
        return size == Car.Size.VAN ? 8_900 : 3_900;
    }
}
