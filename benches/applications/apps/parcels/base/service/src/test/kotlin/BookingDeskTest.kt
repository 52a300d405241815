package com.example.parcels.service

import com.example.parcels.Parcel
import com.example.parcels.Size
import com.example.parcels.toAddress
import io.mockk.coEvery
import io.mockk.coVerify
import io.mockk.every
import io.mockk.mockk
import kotlinx.coroutines.runBlocking
import java.io.IOException
import java.time.LocalDate
import kotlin.test.Test
import kotlin.test.assertEquals
import kotlin.test.assertFailsWith

class BookingDeskTest {
    private val monday = LocalDate.of(2026, 3, 2)
    private val pillow = Parcel(700, Size(30, 20, 10))

    private fun carrier(called: String, slots: Int) = mockk<Carrier> {
        every { name } returns called
        coEvery { freeSlots(any()) } returns slots
        coEvery { reserve(any(), any()) } returns 47312482
    }

    private suspend fun book(vararg carriers: Carrier) =
        BookingDesk(carriers.toList()).book(pillow, "Luc; 75001; FR".toAddress(), monday.atTime(9, 0))

    @Test
    fun `the carrier with most room gets the parcel`() = runBlocking {
        val roomy = carrier("Hare", 9)
        val shipment = book(carrier("Tortoise", 2), roomy)
        assertEquals("Hare", shipment.carrier)
        coVerify { roomy.reserve(monday, 700) }
    }

    @Test
    fun `France takes three days`() = runBlocking {
        assertEquals(monday.plusDays(3), book(carrier("Hare", 1)).due)
    }

    @Test
    fun `a line that is down twice is tried again`() = runBlocking {
        val shaky = carrier("Hare", 1)
        var calls = 0
        coEvery { shaky.reserve(any(), any()) } answers { if (++calls < 3) throw IOException("down") else 47312482 }
        assertEquals("CP473124829FR", book(shaky).number)
    }

    @Test
    fun `full carriers take nothing`() {
        assertFailsWith<IllegalStateException> { runBlocking { book(carrier("Hare", 0)) } }
    }
}
