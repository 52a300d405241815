package com.example.clinic.domain.patient;

public enum ContactChannel {
    EMAIL,
    SMS,
    NONE
}
