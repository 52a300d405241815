package com.example.parcels.service

import com.example.parcels.total

class Manifest private constructor(val depot: String, shipments: List<Shipment>) {
    val ordered = shipments.sortedWith(compareBy({ it.due }, { it.to.postcode }))

    fun revenueByCarrier(): Map<String, String> =
        ordered.groupBy { it.carrier }.mapValues { (_, own) -> own.map { it.price }.total().toString() }

    fun pages(perPage: Int = 2): List<List<String>> {
        fun line(shipment: Shipment) = "${shipment.number} ${shipment.to.name.take(10)}"
        return ordered.map(::line).chunked(perPage)
    }

    class Builder(private val depot: String) {
        private val shipments = mutableListOf<Shipment>()

        fun add(shipment: Shipment) {
            if (shipments.none { it.number == shipment.number }) shipments += shipment
        }

        fun build() = Manifest(depot, shipments)
    }
}

fun manifest(depot: String, fill: Manifest.Builder.() -> Unit): Manifest = Manifest.Builder(depot).apply(fill).build()
