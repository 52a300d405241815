package com.example.parcels

import kotlin.test.Test
import kotlin.test.assertEquals
import kotlin.test.assertFailsWith
import kotlin.test.assertFalse
import kotlin.test.assertTrue

class ParcelTest {
    @Test
    fun `a light box is billed by its volume`() {
        assertEquals(4800, Parcel(500, Size(40, 30, 20)).billableGrams)
    }

    @Test
    fun `the heaviest parcel is still taken`() {
        assertEquals(31_500, Parcel(31_500, Size(10, 10, 10)).billableGrams)
        assertFailsWith<IllegalArgumentException> { Parcel(31_501, Size(10, 10, 10)) }
    }

    @Test
    fun `a long tube is not bulky, but a crate is`() {
        assertFalse(Parcel(900, Size(10, 180, 10)).isBulky)
        assertTrue(Parcel(900, Size(70, 60, 60)).isBulky)
    }

    @Test
    fun `amounts print with two decimals`() {
        assertEquals("12.05", 1205.cents.toString())
    }
}
