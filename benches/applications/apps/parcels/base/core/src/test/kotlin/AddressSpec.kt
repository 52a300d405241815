package com.example.parcels

import io.kotest.assertions.throwables.shouldThrow
import io.kotest.core.spec.style.StringSpec
import io.kotest.matchers.shouldBe

class AddressSpec : StringSpec({
    "is at home unless it says otherwise" {
        "Ada; 10115".toAddress() shouldBe Address("Ada", "10115", "DE")
    }

    "tidies a Dutch postcode" {
        val address = "Wim; 1012 ab; nl".toAddress()
        address.postcode shouldBe "1012AB"
        address.zone shouldBe Zone.EUROPE
    }

    "needs a postcode" {
        shouldThrow<IllegalArgumentException> { "Ada".toAddress() }
    }

    "knows islands only at home" {
        "Jan; 25980".toAddress().isIsland shouldBe true
        "Luc; 25980; FR".toAddress().isIsland shouldBe false
    }
})
