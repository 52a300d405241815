package com.example.clinic.domain.staff;

import com.example.clinic.domain.BaseEntity;
import com.example.clinic.domain.TimeSlot;
import jakarta.persistence.CollectionTable;
import jakarta.persistence.Column;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Entity;
import jakarta.persistence.EnumType;
import jakarta.persistence.Enumerated;
import jakarta.persistence.JoinColumn;
import jakarta.persistence.Table;
import java.util.ArrayList;
import java.util.List;
import lombok.AllArgsConstructor;
import lombok.Builder;
import lombok.Getter;
import lombok.NoArgsConstructor;
import lombok.Setter;

@Entity
@Table(name = "practitioners")
@Getter
@Setter
@Builder
@NoArgsConstructor
@AllArgsConstructor
public class Practitioner extends BaseEntity {

    @Column(nullable = false)
    private String name;

    @Enumerated(EnumType.STRING)
    private Specialty specialty;

    private String room;

    private String biography;

    @Builder.Default
    private boolean active = true;

    @ElementCollection
    @CollectionTable(name = "shifts", joinColumns = @JoinColumn(name = "practitioner_id"))
    @Builder.Default
    private List<Shift> shifts = new ArrayList<>();

    public boolean worksDuring(TimeSlot slot) {
        return active && shifts.stream().anyMatch(shift -> shift.covers(slot));
    }
}
