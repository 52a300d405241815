package com.example.clinic.domain.patient;

import com.google.i18n.phonenumbers.NumberParseException;
import com.google.i18n.phonenumbers.PhoneNumberUtil;
import com.google.i18n.phonenumbers.PhoneNumberUtil.PhoneNumberFormat;
import com.google.i18n.phonenumbers.Phonenumber.PhoneNumber;
import java.util.Optional;

public final class PhoneNumbers {

    private static final String HOME_REGION = "US";
    private static final PhoneNumberUtil UTIL = PhoneNumberUtil.getInstance();

    private PhoneNumbers() {
    }

    public static boolean isValid(String text) {
        return parse(text).isPresent();
    }

    public static String normalize(String text) {
        PhoneNumber number = parse(text).orElseThrow(() -> new IllegalArgumentException("Not a phone number: " + text));
        return UTIL.format(number, PhoneNumberFormat.E164);
    }

    public static String display(String text) {
        return parse(text).map(number -> UTIL.format(number, PhoneNumberFormat.NATIONAL)).orElse(text);
    }

    private static Optional<PhoneNumber> parse(String text) {
        try {
            return Optional.of(UTIL.parse(text, HOME_REGION)).filter(UTIL::isValidNumber);
        } catch (NumberParseException e) {
            return Optional.empty();
        }
    }
}
