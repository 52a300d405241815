package com.example.clinic.domain.patient;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;

class RecordNumbersTest {

    @Test
    void endsWithACheckDigit() {
        assertEquals("MR004217-8", RecordNumbers.of(4217));
    }

    @Test
    void catchesSwappedDigits() {
        assertTrue(RecordNumbers.isValid("MR004217-8"));
        assertFalse(RecordNumbers.isValid("MR004127-8"));
    }

    @Test
    void rejectsOtherShapes() {
        assertFalse(RecordNumbers.isValid("4217"));
    }
}
