package com.example.clinic.scheduling;

import com.example.clinic.domain.patient.PatientRepository;
import com.example.clinic.domain.staff.PractitionerRepository;
import com.example.clinic.domain.visit.Appointment;
import com.example.clinic.domain.visit.AppointmentRepository;
import com.example.clinic.domain.visit.AppointmentStatus;
import com.example.clinic.domain.visit.VisitType;
import java.time.Clock;
import java.time.Duration;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Optional;
import lombok.RequiredArgsConstructor;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

@Service
@RequiredArgsConstructor
public class BookingService {

    private final AppointmentRepository appointments;
    private final PatientRepository patients;
    private final PractitionerRepository practitioners;
    private final List<BookingRule> rules;
    private final SchedulingProperties properties;
    private final Clock clock;

    @Transactional
    public Appointment book(long patientId, long practitionerId, VisitType type, LocalDateTime start, String reason) {
        Appointment wanted = Appointment.builder()
                .patient(patients.require(patientId))
                .practitioner(practitioners.require(practitionerId))
                .type(type)
                .startsAt(start)
                .reason(reason)
                .build();
        for (BookingRule rule : rules) {
            Optional<String> objection = rule.objection(wanted);
            if (objection.isPresent()) {
                throw new BookingRefusedException(objection.get());
            }
        }
        return appointments.save(wanted);
    }

    @Transactional
    public Appointment cancel(long id) {
        Appointment appointment = appointments.require(id);
        Duration notice = Duration.between(LocalDateTime.now(clock), appointment.getStartsAt());
        boolean late = notice.compareTo(properties.getFreeCancellation()) < 0;
        appointment.close(late ? AppointmentStatus.CANCELLED_LATE : AppointmentStatus.CANCELLED);
        return appointment;
    }

    @Transactional
    public Appointment complete(long id) {
        Appointment appointment = appointments.require(id);
        appointment.close(AppointmentStatus.COMPLETED);
        return appointment;
    }

    public Appointment find(long id) {
        return appointments.require(id);
    }

    public List<Appointment> historyOf(long patientId) {
        return appointments.findByPatientIdOrderByStartsAtDesc(patientId);
    }
}
