package com.example.parcels.calendar

import io.kotest.core.spec.style.FunSpec
import io.kotest.matchers.shouldBe
import java.time.LocalDate

class WorkingDaysSpec : FunSpec({
    val calendar = WorkingDays()
    val friday = LocalDate.of(2026, 3, 6)

    context("a pick-up") {
        test("is on the same day before the cut-off") {
            calendar.pickUp(friday.atTime(15, 59)) shouldBe friday
        }

        test("waits for Monday after it") {
            calendar.pickUp(friday.atTime(16, 0)) shouldBe friday.plusDays(3)
        }
    }

    test("May Day does not count") {
        calendar.after(LocalDate.of(2026, 4, 30), 1) shouldBe LocalDate.of(2026, 5, 4)
    }
})
