package com.example.clinic.domain.patient;

public final class RecordNumbers {

    private static final String PREFIX = "MR";
    private static final int[] WEIGHTS = {7, 3, 1, 7, 3, 1};

    private RecordNumbers() {
    }

    public static String of(long sequence) {
        String digits = String.format("%06d", sequence);
        return PREFIX + digits + "-" + checkDigit(digits);
    }

    public static boolean isValid(String number) {
        if (!number.matches(PREFIX + "\\d{6}-\\d")) {
            return false;
        }
        String digits = number.substring(PREFIX.length(), number.indexOf('-'));
        return number.endsWith("-" + checkDigit(digits));
    }

    private static int checkDigit(String digits) {
        int sum = 0;
        for (int i = 0; i < WEIGHTS.length; i++) {
            sum += WEIGHTS[i] * Character.digit(digits.charAt(i), 10);
        }
        return sum % 10;
    }
}
