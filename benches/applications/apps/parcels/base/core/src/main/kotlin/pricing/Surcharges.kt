package com.example.parcels.pricing

import com.example.parcels.Address
import com.example.parcels.Cents
import com.example.parcels.Parcel
import com.example.parcels.cents

interface Surcharge {
    val label: String

    fun appliesTo(parcel: Parcel, to: Address): Boolean

    fun amount(parcel: Parcel): Cents = 300.cents
}

class Insurance(private val covered: Cents = 50_000.cents) : Surcharge {
    override val label = "insurance"

    override fun appliesTo(parcel: Parcel, to: Address) = parcel.declared > covered

    override fun amount(parcel: Parcel) = (parcel.declared - covered).percent(1)
}

object Surcharges {
    private val handling = object : Surcharge {
        override val label = "handling"

        override fun appliesTo(parcel: Parcel, to: Address) = parcel.fragile || parcel.isBulky
    }

    private object Ferry : Surcharge {
        override val label = "ferry"

        override fun appliesTo(parcel: Parcel, to: Address) = to.isIsland

        override fun amount(parcel: Parcel) = 1250.cents
    }

    val usual: List<Surcharge> = listOf(handling, Ferry, Insurance())
}
