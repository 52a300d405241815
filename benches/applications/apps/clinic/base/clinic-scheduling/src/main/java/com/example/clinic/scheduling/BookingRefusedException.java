package com.example.clinic.scheduling;

import lombok.Getter;

@Getter
public class BookingRefusedException extends RuntimeException {

    private final String code;

    public BookingRefusedException(String code) {
        super("Booking refused: " + code);
        this.code = code;
    }
}
