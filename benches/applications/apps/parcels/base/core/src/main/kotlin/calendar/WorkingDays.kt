package com.example.parcels.calendar

import java.time.DayOfWeek
import java.time.LocalDate
import java.time.LocalDateTime
import java.time.MonthDay

class WorkingDays(private val cutOffHour: Int = 16) {
    private val holidays = setOf(MonthDay.of(1, 1), MonthDay.of(5, 1), MonthDay.of(12, 25))

    operator fun contains(day: LocalDate): Boolean = !day.isWeekend && MonthDay.from(day) !in holidays

    fun pickUp(booked: LocalDateTime): LocalDate {
        val earliest = if (booked.hour < cutOffHour) booked.toLocalDate() else booked.toLocalDate().plusDays(1)
        return from(earliest).first()
    }

    fun after(start: LocalDate, days: Int): LocalDate = from(start).drop(days).first()

    private fun from(start: LocalDate) = generateSequence(start) { it.plusDays(1) }.filter { it in this }
}

private val LocalDate.isWeekend: Boolean
    get() = dayOfWeek == DayOfWeek.SATURDAY || dayOfWeek == DayOfWeek.SUNDAY
