package com.example.clinic.domain.patient;

import com.example.clinic.domain.BaseEntity;
import jakarta.persistence.Column;
import jakarta.persistence.Entity;
import jakarta.persistence.EnumType;
import jakarta.persistence.Enumerated;
import jakarta.persistence.Table;
import java.time.LocalDate;
import java.time.Period;
import lombok.AllArgsConstructor;
import lombok.Builder;
import lombok.Getter;
import lombok.NoArgsConstructor;
import lombok.Setter;

@Entity
@Table(name = "patients")
@Getter
@Setter
@Builder
@NoArgsConstructor
@AllArgsConstructor
public class Patient extends BaseEntity {

    @Column(name = "record_number", unique = true)
    private String recordNumber;

    @Column(nullable = false)
    private String firstName;

    @Column(nullable = false)
    private String lastName;

    @Column(name = "born_on", nullable = false)
    private LocalDate dateOfBirth;

    private String email;

    private String phone;

    @Enumerated(EnumType.STRING)
    @Builder.Default
    private ContactChannel channel = ContactChannel.EMAIL;

    @Enumerated(EnumType.STRING)
    @Builder.Default
    private CoverageTier coverage = CoverageTier.SELF_PAY;

    private boolean archived;

    public String getFullName() {
        return firstName + " " + lastName;
    }

    public int ageOn(LocalDate day) {
        return Period.between(dateOfBirth, day).getYears();
    }
}
