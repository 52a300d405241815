package com.example.rentals;

public class RentalDesk {
    private final Schedule schedule = new Schedule();
    private final Tariff tariff = new Tariff();
    private final Fleet fleet;

    public RentalDesk(Fleet fleet) {
        this.fleet = fleet;
    }

    /** Books the first free car of this size. */
    public Booking book(Car.Size size, Period period) {
        for (Car car : fleet.ofSize(size)) {
            if (schedule.isFree(car, period)) {
                return confirm(car, period);
            }
        }
        throw new IllegalStateException("Sold out: " + size + " from " + period.pickUp());
    }

    public void cancel(Booking booking) {
        schedule.remove(booking);
    }

    private Booking confirm(Car car, Period period) {
        Booking booking = new Booking(car, period, tariff.priceInCents(car.size(), period));
        schedule.add(booking);
        return booking;
    }
}
