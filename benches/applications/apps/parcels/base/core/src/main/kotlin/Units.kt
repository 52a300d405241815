package com.example.parcels

/** An amount in euro cents. */
@JvmInline
value class Cents(val amount: Long) : Comparable<Cents> {
    operator fun plus(other: Cents) = Cents(amount + other.amount)

    operator fun minus(other: Cents) = Cents(amount - other.amount)

    operator fun times(count: Int) = Cents(amount * count)

    override fun compareTo(other: Cents) = amount.compareTo(other.amount)

    /** Rounds half up. */
    fun percent(rate: Int): Cents = Cents((amount * rate + 50) / 100)

    override fun toString(): String {
        val fraction = (amount % 100).toString().padStart(2, '0')
        return "${amount / 100}.$fraction"
    }

    companion object {
        val ZERO = Cents(0)
    }
}

val Int.cents: Cents
    get() = Cents(toLong())

fun Iterable<Cents>.total(): Cents = fold(Cents.ZERO) { sum, next -> sum + next }

fun Int.dividedRoundingUp(divisor: Int): Int = (this + divisor - 1) / divisor
