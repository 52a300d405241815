package com.example.parcels

enum class Zone(val baseCents: Int, val days: Int) {
    DOMESTIC(450, 1),
    EUROPE(1100, 3),
    WORLD(2400, 8),
    ;

    companion object {
        private val UNION = setOf("AT", "BE", "FR", "IT", "NL", "PL")

        @JvmStatic
        fun of(country: String): Zone = when (country) {
            "DE" -> DOMESTIC
            in UNION -> EUROPE
            else -> WORLD
        }
    }
}

data class Address(val name: String, val postcode: String, val country: String) {
    val zone: Zone
        get() = Zone.of(country)

    val isIsland: Boolean
        get() = zone == Zone.DOMESTIC && Postcodes.isIsland(postcode)
}

/** Reads `name; postcode; country`. The country may be left out. */
fun String.toAddress(): Address {
    val parts = split(';').map { it.trim() }
    require(parts.size >= 2) { "not an address: $this" }
    val country = parts.getOrNull(2)?.uppercase() ?: "DE"
    return Address(parts[0], Postcodes.normalize(parts[1]), country)
}
