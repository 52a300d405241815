package com.example.parcels.service

import com.example.parcels.cents
import com.example.parcels.toAddress
import java.time.LocalDate
import kotlin.test.BeforeTest
import kotlin.test.Test
import kotlin.test.assertEquals

class DepotTest {
    private lateinit var manifest: Manifest

    private fun shipment(serial: Long, carrier: String, address: String, day: Int): Shipment {
        val to = address.toAddress()
        return Shipment(TrackingNumbers.of(serial, to.country), carrier, to, 450.cents, LocalDate.of(2026, 3, day))
    }

    @BeforeTest
    fun load() {
        manifest = manifest("Leipzig") {
            add(shipment(1, "Hare", "Maximiliane Huber; 80331", 4))
            add(shipment(2, "Tortoise", "Ada; 90402", 3))
            add(shipment(3, "Hare", "Bo; 10115", 4))
            add(shipment(3, "Hare", "Bo; 10115", 4))
        }
    }

    @Test
    fun `the most urgent come first`() {
        assertEquals(listOf("90402", "10115", "80331"), manifest.ordered.map { it.to.postcode })
    }

    @Test
    fun `revenue is summed for each carrier`() {
        assertEquals(mapOf("Hare" to "9.00", "Tortoise" to "4.50"), manifest.revenueByCarrier())
    }

    @Test
    fun `long names are cut on the page`() {
        assertEquals("Maximilian", manifest.pages()[1].single().substringAfter(' '))
    }

    @Test
    fun `a label for overseas asks for a customs form`() {
        assertEquals("Sam|US-94103|CN23", LabelPrinter().print(shipment(7, "Hare", "Sam; 94103; us", 9)))
    }

    @Test
    fun `a bulk voucher is capped`() {
        assertEquals("BULK40: 25% off", LabelPrinter().voucher("BULK40"))
    }
}
