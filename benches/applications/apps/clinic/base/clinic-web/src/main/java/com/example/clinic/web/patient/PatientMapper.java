package com.example.clinic.web.patient;

import com.example.clinic.domain.patient.Patient;
import com.example.clinic.domain.patient.PhoneNumbers;
import org.mapstruct.Mapper;
import org.mapstruct.Mapping;
import org.mapstruct.Named;

@Mapper
public interface PatientMapper {

    @Mapping(target = "name", source = "fullName")
    @Mapping(target = "phone", qualifiedByName = "displayed")
    PatientDto toDto(Patient patient);

    @Mapping(target = "recordNumber", ignore = true)
    @Mapping(target = "archived", ignore = true)
    @Mapping(target = "phone", qualifiedByName = "stored")
    Patient toPatient(PatientForm form);

    @Named("displayed")
    default String displayed(String phone) {
        return phone == null ? null : PhoneNumbers.display(phone);
    }

    @Named("stored")
    default String stored(String phone) {
        return phone == null || phone.isBlank() ? null : PhoneNumbers.normalize(phone);
    }
}
