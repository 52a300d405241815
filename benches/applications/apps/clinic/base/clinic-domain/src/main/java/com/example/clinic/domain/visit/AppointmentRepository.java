package com.example.clinic.domain.visit;

import com.example.clinic.domain.NotFoundException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.List;
import org.springframework.data.jpa.repository.JpaRepository;
import org.springframework.data.jpa.repository.Query;

public interface AppointmentRepository extends JpaRepository<Appointment, Long> {

    List<Appointment> findByPatientIdOrderByStartsAtDesc(long patientId);

    List<Appointment> findByPractitionerIdAndStartsAtBetweenOrderByStartsAt(long practitionerId, LocalDateTime from, LocalDateTime to);

    @Query("""
            select a from Appointment a
            where a.status = BOOKED
              and a.reminded = false
              and a.startsAt > :from and a.startsAt <= :until
            order by a.startsAt
            """)
    List<Appointment> findDueForReminder(LocalDateTime from, LocalDateTime until);

    default List<Appointment> findDay(long practitionerId, LocalDate day) {
        return findByPractitionerIdAndStartsAtBetweenOrderByStartsAt(practitionerId, day.atStartOfDay(), day.atTime(23, 59));
    }

    default Appointment require(long id) {
        return findById(id).orElseThrow(() -> new NotFoundException("Appointment", id));
    }
}
