package com.example.clinic.web.patient;

import com.example.clinic.domain.patient.ContactChannel;
import com.example.clinic.domain.patient.CoverageTier;
import jakarta.validation.constraints.Email;
import jakarta.validation.constraints.NotBlank;
import jakarta.validation.constraints.NotNull;
import jakarta.validation.constraints.Past;
import jakarta.validation.constraints.Size;
import java.time.LocalDate;
import lombok.Data;
import org.springframework.format.annotation.DateTimeFormat;

@Data
public class PatientForm {

    @NotBlank
    @Size(max = 60)
    private String firstName;

    @NotBlank
    @Size(max = 60)
    private String lastName;

    @NotNull
    @Past
    @DateTimeFormat(iso = DateTimeFormat.ISO.DATE)
    private LocalDate dateOfBirth;

    @Email
    private String email;

    @Phone
    private String phone;

    private ContactChannel channel = ContactChannel.EMAIL;

    private CoverageTier coverage = CoverageTier.SELF_PAY;
}
