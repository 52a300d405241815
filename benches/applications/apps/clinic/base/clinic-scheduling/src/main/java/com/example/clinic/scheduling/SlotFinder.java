package com.example.clinic.scheduling;

import com.example.clinic.domain.TimeSlot;
import com.example.clinic.domain.staff.Practitioner;
import com.example.clinic.domain.staff.PractitionerRepository;
import com.example.clinic.domain.staff.Shift;
import com.example.clinic.domain.visit.Appointment;
import com.example.clinic.domain.visit.AppointmentRepository;
import com.example.clinic.domain.visit.VisitType;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import lombok.RequiredArgsConstructor;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

@Service
@RequiredArgsConstructor
public class SlotFinder {

    private final PractitionerRepository practitioners;
    private final AppointmentRepository appointments;
    private final SchedulingProperties properties;

    @Transactional(readOnly = true)
    public List<TimeSlot> freeSlots(long practitionerId, LocalDate day, VisitType type) {
        Practitioner practitioner = practitioners.require(practitionerId);
        List<TimeSlot> busy = appointments.findDay(practitionerId, day).stream()
                .filter(appointment -> appointment.getStatus().isHoldingSlot())
                .map(Appointment::getSlot)
                .toList();
        List<TimeSlot> free = new ArrayList<>();
        for (Shift shift : practitioner.getShifts()) {
            TimeSlot slot = TimeSlot.of(day.atTime(shift.getOpensAt()), type.getLength());
            while (shift.covers(slot)) {
                if (busy.stream().noneMatch(slot::overlaps)) {
                    free.add(slot);
                }
                slot = TimeSlot.of(slot.start().plus(properties.getSlotStep()), type.getLength());
            }
        }
        free.sort(Comparator.comparing(TimeSlot::start));
        return free;
    }
}
