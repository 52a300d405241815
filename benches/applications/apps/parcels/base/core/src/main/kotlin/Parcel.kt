package com.example.parcels

private const val VOLUME_DIVISOR = 5
const val HEAVIEST_GRAMS = 31_500

data class Size(val length: Int, val width: Int, val height: Int) {
    val volume: Int
        get() = length * width * height

    /** The longest side, and twice each of the others. */
    val girth: Int
        get() {
            val sides = listOf(length, width, height).sortedDescending()
            return sides[0] + 2 * (sides[1] + sides[2])
        }
}

data class Parcel(val grams: Int, val size: Size, val declared: Cents = Cents.ZERO, val fragile: Boolean = false) {
    init {
        require(grams in 1..HEAVIEST_GRAMS) { "cannot carry $grams g" }
    }

    val billableGrams: Int by lazy { maxOf(grams, size.volume / VOLUME_DIVISOR) }

    val isBulky: Boolean
        get() = size.girth > 300
}
