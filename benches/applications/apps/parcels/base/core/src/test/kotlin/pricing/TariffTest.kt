package com.example.parcels.pricing

import com.example.parcels.Address
import com.example.parcels.Parcel
import com.example.parcels.Size
import com.example.parcels.cents
import kotlin.test.Test
import kotlin.test.assertEquals

class TariffTest {
    private val tariff = Tariff()
    private val berlin = Address("Ada", "10115", "DE")
    private val book = Parcel(800, Size(20, 15, 5))

    @Test
    fun `each further kilo that is begun costs more`() {
        assertEquals(450.cents, tariff.quote(book.copy(grams = 1000), berlin).net)
        assertEquals(610.cents, tariff.quote(book.copy(grams = 2001), berlin).net)
    }

    @Test
    fun `overseas costs most`() {
        assertEquals(2400.cents, tariff.quote(book, Address("Sam", "94103", "US")).net)
    }

    @Test
    fun `express by ten costs more than by noon`() {
        assertEquals(1125.cents, tariff.quote(book, berlin, Speed.Express(10)).net)
        assertEquals(720.cents, tariff.quote(book, berlin, Speed.Express(12)).net)
    }

    @Test
    fun `glass needs handling`() {
        assertEquals(750.cents, tariff.quote(book.copy(fragile = true), berlin).net)
    }

    @Test
    fun `valuables to an island pay twice`() {
        val quote = tariff.quote(book.copy(declared = 80_000.cents), Address("Jan", "25980", "DE"))
        assertEquals(setOf("ferry", "insurance"), quote.extras.keys)
        assertEquals(2000.cents, quote.net)
    }

    @Test
    fun `staff pay less`() {
        val quote = tariff.quote(book, berlin, coupon = " staff")
        assertEquals(292.cents, quote.net)
    }

    @Test
    fun `an unknown coupon changes nothing`() {
        assertEquals(450.cents, tariff.quote(book, berlin, coupon = "NOPE").net)
    }
}
