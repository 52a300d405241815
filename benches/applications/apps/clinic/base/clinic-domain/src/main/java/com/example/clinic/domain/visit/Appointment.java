package com.example.clinic.domain.visit;

import com.example.clinic.domain.BaseEntity;
import com.example.clinic.domain.TimeSlot;
import com.example.clinic.domain.patient.Patient;
import com.example.clinic.domain.staff.Practitioner;
import jakarta.persistence.Column;
import jakarta.persistence.Entity;
import jakarta.persistence.EnumType;
import jakarta.persistence.Enumerated;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.Table;
import java.time.LocalDateTime;
import lombok.AllArgsConstructor;
import lombok.Builder;
import lombok.Getter;
import lombok.NoArgsConstructor;
import lombok.Setter;

@Entity
@Table(name = "appointments")
@Getter
@Setter
@Builder
@NoArgsConstructor
@AllArgsConstructor
public class Appointment extends BaseEntity {

    @ManyToOne(optional = false)
    private Patient patient;

    @ManyToOne(optional = false)
    private Practitioner practitioner;

    @Enumerated(EnumType.STRING)
    @Column(name = "visit_type")
    private VisitType type;

    private LocalDateTime startsAt;

    @Enumerated(EnumType.STRING)
    @Builder.Default
    private AppointmentStatus status = AppointmentStatus.BOOKED;

    private String reason;

    private boolean reminded;

    public TimeSlot getSlot() {
        return TimeSlot.of(startsAt, type.getLength());
    }

    public void close(AppointmentStatus outcome) {
        if (status != AppointmentStatus.BOOKED) {
            throw new IllegalStateException("Appointment " + getId() + " is already " + status);
        }
        status = outcome;
    }
}
