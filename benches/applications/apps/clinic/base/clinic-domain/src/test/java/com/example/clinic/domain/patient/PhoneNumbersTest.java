package com.example.clinic.domain.patient;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PhoneNumbersTest {

    @ParameterizedTest
    @ValueSource(strings = {"(305) 555-0142", "786.555.0142", "645 555 0142", "+44 20 7946 0958"})
    void acceptsRealNumbers(String text) {
        assertThat(PhoneNumbers.isValid(text)).isTrue();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "555-0142", "call me"})
    void rejectsTheRest(String text) {
        assertThat(PhoneNumbers.isValid(text)).isFalse();
    }

    @Test
    void storesNumbersWithTheCountryCode() {
        assertThat(PhoneNumbers.normalize("(305) 555-0142")).isEqualTo("+13055550142");
    }

    @Test
    void showsNumbersAsTheyAreDialled() {
        assertThat(PhoneNumbers.display("+13055550142")).isEqualTo("(305) 555-0142");
    }
}
