package com.example.parcels.service

import kotlinx.coroutines.flow.Flow
import kotlinx.coroutines.flow.distinctUntilChanged
import kotlinx.coroutines.flow.filter
import kotlinx.coroutines.flow.map

object TrackingNumbers {
    private val WEIGHTS = intArrayOf(8, 6, 4, 2, 3, 5, 9, 7)

    fun of(serial: Long, country: String): String {
        val digits = serial.toString().padStart(8, '0')
        return "CP$digits${checkDigit(digits)}$country"
    }

    @JvmStatic
    fun isValid(number: String): Boolean =
        number.length == 13 && checkDigit(number.substring(2, 10)) == number[10].digitToInt()

    private fun checkDigit(digits: String): Int {
        val sum = digits.mapIndexed { place, digit -> digit.digitToInt() * WEIGHTS[place] }.sum()
        return when (val rest = 11 - sum % 11) {
            10 -> 0
            11 -> 5
            else -> rest
        }
    }
}

enum class Stage(val wording: String) {
    BOOKED("We expect your parcel"),
    IN_TRANSIT("On its way"),
    DELIVERED("Delivered"),
}

data class Scan(val number: String, val code: String)

class Journey {
    private val passed = mutableListOf(Stage.BOOKED)

    var stage: Stage = Stage.BOOKED
        set(next) {
            check(next >= field) { "cannot go back from $field to $next" }
            if (next != field) passed += next
            field = next
        }

    val history: List<String>
        get() = passed.map(Stage::wording)
}

fun Flow<Scan>.stagesOf(number: String): Flow<Stage> =
    filter { it.number == number }
        .map { if (it.code.substringBefore('/') == "DLV") Stage.DELIVERED else Stage.IN_TRANSIT }
        .distinctUntilChanged()
