package com.example.parcels.service

import com.example.parcels.Address
import com.example.parcels.Cents
import com.example.parcels.Parcel
import com.example.parcels.calendar.WorkingDays
import com.example.parcels.pricing.Tariff
import kotlinx.coroutines.async
import kotlinx.coroutines.awaitAll
import kotlinx.coroutines.coroutineScope
import java.time.LocalDate
import java.time.LocalDateTime

interface Carrier {
    val name: String

    suspend fun freeSlots(day: LocalDate): Int

    suspend fun reserve(day: LocalDate, grams: Int): Long
}

data class Shipment(val number: String, val carrier: String, val to: Address, val price: Cents, val due: LocalDate)

class BookingDesk(
    private val carriers: List<Carrier>,
    private val tariff: Tariff = Tariff(),
    private val calendar: WorkingDays = WorkingDays(),
) {
    suspend fun book(parcel: Parcel, to: Address, at: LocalDateTime): Shipment {
        val pickUp = calendar.pickUp(at)
        val carrier = roomiest(pickUp) ?: error("no carrier has room on $pickUp")
        val serial = retrying(ATTEMPTS) { carrier.reserve(pickUp, parcel.grams) }
        val due = calendar.after(pickUp, to.zone.days)
        return Shipment(TrackingNumbers.of(serial, to.country), carrier.name, to, tariff.quote(parcel, to).net, due)
    }

    private suspend fun roomiest(day: LocalDate): Carrier? = coroutineScope {
        val slots = carriers.map { carrier -> async { carrier to carrier.freeSlots(day) } }.awaitAll()
        slots.filter { (_, free) -> free > 0 }.maxByOrNull { (_, free) -> free }?.first
    }

    private companion object {
        const val ATTEMPTS = 3
    }
}
