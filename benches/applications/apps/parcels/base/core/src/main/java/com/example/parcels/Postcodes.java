package com.example.parcels;

import java.util.Set;

public final class Postcodes {
    private static final Set<String> ISLANDS = Set.of("18565", "25980", "26548", "27498");

    private Postcodes() {}

    public static String normalize(String postcode) {
        return postcode.replace(" ", "").toUpperCase();
    }

    public static boolean isIsland(String postcode) {
        return ISLANDS.contains(postcode);
    }
}
