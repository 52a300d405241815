package com.example.clinic.domain;

public class NotFoundException extends RuntimeException {

    public NotFoundException(String what, Object key) {
        super(what + " " + key + " was not found");
    }
}
