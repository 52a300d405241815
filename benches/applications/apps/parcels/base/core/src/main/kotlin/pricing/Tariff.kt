package com.example.parcels.pricing

import com.example.parcels.Address
import com.example.parcels.Cents
import com.example.parcels.Parcel
import com.example.parcels.cents
import com.example.parcels.dividedRoundingUp
import com.example.parcels.total

sealed interface Speed {
    data object Standard : Speed

    data class Express(val byHour: Int) : Speed
}

data class Quote(val carriage: Cents, val extras: Map<String, Cents>, val discount: Cents) {
    val net: Cents
        get() = carriage + extras.values.total() - discount
}

class Tariff(private val perKilo: Cents = 80.cents, private val surcharges: List<Surcharge> = Surcharges.usual) {
    fun quote(parcel: Parcel, to: Address, speed: Speed = Speed.Standard, coupon: String? = null): Quote {
        val carriage = carriage(parcel, to).percent(factorOf(speed))
        val extras = surcharges.filter { it.appliesTo(parcel, to) }.associate { it.label to it.amount(parcel) }
        val discount = coupon?.let { carriage.percent(couponRate(it)) } ?: Cents.ZERO
        return Quote(carriage, extras, discount)
    }

    internal fun carriage(parcel: Parcel, to: Address): Cents {
        val furtherKilos = parcel.billableGrams.dividedRoundingUp(1000) - 1
        return to.zone.baseCents.cents + perKilo * furtherKilos
    }

    private fun factorOf(speed: Speed) = when (speed) {
        Speed.Standard -> 100
        is Speed.Express -> if (speed.byHour <= 10) 250 else 160
    }
}
