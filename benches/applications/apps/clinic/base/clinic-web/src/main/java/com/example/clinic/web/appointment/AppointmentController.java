package com.example.clinic.web.appointment;

import com.example.clinic.domain.TimeSlot;
import com.example.clinic.domain.visit.VisitType;
import com.example.clinic.scheduling.BookingService;
import com.example.clinic.scheduling.SlotFinder;
import jakarta.validation.Valid;
import java.time.LocalDate;
import java.util.List;
import lombok.RequiredArgsConstructor;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

@RestController
@RequestMapping("/api")
@RequiredArgsConstructor
public class AppointmentController {

    private final BookingService bookings;
    private final SlotFinder slots;
    private final AppointmentMapper mapper;

    @PostMapping("/appointments")
    @ResponseStatus(HttpStatus.CREATED)
    AppointmentDto book(@Valid @RequestBody BookingRequest request) {
        return mapper.toDto(bookings.book(request.patientId(), request.practitionerId(), request.type(), request.start(), request.reason()));
    }

    @GetMapping("/appointments/{id}")
    AppointmentDto one(@PathVariable long id) {
        return mapper.toDto(bookings.find(id));
    }

    @PostMapping("/appointments/{id}/cancel")
    AppointmentDto cancel(@PathVariable long id) {
        return mapper.toDto(bookings.cancel(id));
    }

    @PostMapping("/appointments/{id}/complete")
    AppointmentDto complete(@PathVariable long id) {
        return mapper.toDto(bookings.complete(id));
    }

    @GetMapping("/patients/{id}/appointments")
    List<AppointmentDto> history(@PathVariable long id) {
        return mapper.toDtos(bookings.historyOf(id));
    }

    @GetMapping("/practitioners/{id}/slots")
    List<String> freeSlots(
            @PathVariable long id,
            @RequestParam LocalDate day,
            @RequestParam(defaultValue = "CONSULTATION") VisitType type) {
        return slots.freeSlots(id, day, type).stream().map(TimeSlot::label).toList();
    }
}
