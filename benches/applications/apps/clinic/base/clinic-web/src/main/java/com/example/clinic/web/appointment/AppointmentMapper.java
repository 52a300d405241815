package com.example.clinic.web.appointment;

import com.example.clinic.domain.visit.Appointment;
import java.util.List;
import org.mapstruct.Mapper;
import org.mapstruct.Mapping;

@Mapper
public interface AppointmentMapper {

    @Mapping(target = "patient", source = "patient.fullName")
    @Mapping(target = "practitioner", source = "practitioner.name")
    @Mapping(target = "start", source = "slot.start")
    @Mapping(target = "end", source = "slot.end")
    AppointmentDto toDto(Appointment appointment);

    List<AppointmentDto> toDtos(List<Appointment> appointments);
}
