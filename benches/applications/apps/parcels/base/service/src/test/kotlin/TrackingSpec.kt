package com.example.parcels.service

import io.kotest.assertions.throwables.shouldThrow
import io.kotest.core.spec.style.StringSpec
import io.kotest.matchers.shouldBe
import kotlinx.coroutines.flow.flowOf
import kotlinx.coroutines.flow.toList

class TrackingSpec : StringSpec({
    "a short serial is padded" {
        TrackingNumbers.of(42, "DE") shouldBe "CP000000425DE"
    }

    "a repeated stage is told once" {
        val journey = Journey()
        journey.stage = Stage.IN_TRANSIT
        journey.stage = Stage.IN_TRANSIT
        journey.history shouldBe listOf("We expect your parcel", "On its way")
    }

    "a delivered parcel stays so" {
        val journey = Journey().apply { stage = Stage.DELIVERED }
        shouldThrow<IllegalStateException> { journey.stage = Stage.IN_TRANSIT }
    }

    "scans become stages" {
        val scans = flowOf(Scan("A", "HUB/7"), Scan("B", "DLV"), Scan("A", "VAN"), Scan("A", "DLV/door"))
        scans.stagesOf("A").toList() shouldBe listOf(Stage.IN_TRANSIT, Stage.DELIVERED)
    }
})
