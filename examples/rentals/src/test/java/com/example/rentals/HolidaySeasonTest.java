package com.example.rentals;

import static com.example.rentals.Car.Size.COMPACT;
import static com.example.rentals.Car.Size.VAN;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.time.LocalDate;
import org.junit.jupiter.api.Test;

class HolidaySeasonTest {
    private final Car van = new Car("VN-204", VAN);
    private final RentalDesk desk = new RentalDesk(new Fleet(new Car("CP-117", COMPACT), van));

    @Test
    void booksACarOfTheRightSize() {
        assertEquals(van, desk.book(VAN, june(1, 4)).car());
    }

    @Test
    void chargesByTheDay() {
        assertEquals(11_700, desk.book(COMPACT, june(1, 4)).priceInCents());
    }

    @Test
    void everySeventhDayIsFree() {
        assertEquals(23_400, desk.book(COMPACT, june(1, 8)).priceInCents());
    }

    @Test
    void sizesAreBookedApart() {
        desk.book(COMPACT, june(1, 4));
        assertEquals(van, desk.book(VAN, june(1, 4)).car());
    }

    @Test
    void cancellingFreesTheCar() {
        desk.cancel(desk.book(VAN, june(1, 4)));
        assertEquals(van, desk.book(VAN, june(2, 3)).car());
    }

    @Test
    void refusesASizeThatTheFleetLacks() {
        RentalDesk vansOnly = new RentalDesk(new Fleet(van));
        assertThrows(IllegalStateException.class, () -> vansOnly.book(COMPACT, june(1, 4)));
    }

    @Test
    void refusesADoubleBooking() {
        desk.book(VAN, june(1, 4));
        assertThrows(IllegalStateException.class, () -> desk.book(VAN, june(3, 5)));
    }

    @Test
    void nothingIsGivenAway() {
        assertThrows(IllegalArgumentException.class, () -> new Booking(van, june(1, 4), 0));
    }

    @Test
    void backToBackRentalsShareACar() {
        Period first = june(1, 4);
        Period next = new Period(first.dropOff(), first.dropOff().plusDays(2));
        desk.book(VAN, first);
        assertEquals(van, desk.book(VAN, next).car());
    }

    private static Period june(int pickUp, int dropOff) {
        return new Period(LocalDate.of(2026, 6, pickUp), LocalDate.of(2026, 6, dropOff));
    }
}
