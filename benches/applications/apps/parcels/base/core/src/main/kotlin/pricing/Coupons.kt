@file:JvmName("Coupons")

package com.example.parcels.pricing

private val RATES = mapOf(
    "WELCOME" to 10,
    "STAFF" to 35,
)

/** The percentage off the carriage. `BULK20` takes 20 off, and no such code more than 25. */
fun couponRate(code: String): Int {
    val key = code.trim().uppercase()
    if (key.startsWith("BULK")) {
        return key.removePrefix("BULK").toInt().coerceAtMost(25)
    }
    return RATES[key] ?: 0
}
