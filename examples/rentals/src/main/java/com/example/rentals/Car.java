package com.example.rentals;

public record Car(String plate, Size size) {
    public enum Size { COMPACT, VAN }
}
