package com.example.clinic.web.appointment;

import static org.hamcrest.Matchers.contains;
import static org.mockito.Mockito.when;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.post;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.jsonPath;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.status;

import com.example.clinic.domain.patient.Patient;
import com.example.clinic.domain.staff.Practitioner;
import com.example.clinic.domain.visit.Appointment;
import com.example.clinic.domain.visit.VisitType;
import com.example.clinic.scheduling.BookingRefusedException;
import com.example.clinic.scheduling.BookingService;
import com.example.clinic.scheduling.SlotFinder;
import java.time.LocalDateTime;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.webmvc.test.autoconfigure.WebMvcTest;
import org.springframework.context.annotation.Import;
import org.springframework.http.MediaType;
import org.springframework.test.context.ActiveProfiles;
import org.springframework.test.context.bean.override.mockito.MockitoBean;
import org.springframework.test.web.servlet.MockMvc;

@WebMvcTest(AppointmentController.class)
@Import(AppointmentMapperImpl.class)
@ActiveProfiles("test")
class AppointmentControllerTest {

    private static final LocalDateTime START = LocalDateTime.of(2026, 3, 4, 14, 0);
    private static final String REQUEST = """
            {"patientId": 1, "practitionerId": 2, "type": "PHYSICAL", "start": "2026-03-04T14:00"}
            """;

    @Autowired
    private MockMvc mvc;

    @MockitoBean
    private BookingService bookings;

    @MockitoBean
    private SlotFinder slots;

    @Test
    void answersWithTheBooking() throws Exception {
        Appointment appointment = Appointment.builder()
                .patient(Patient.builder().firstName("Ada").lastName("Marsh").build())
                .practitioner(Practitioner.builder().name("Dr. Birch").room("204").build())
                .type(VisitType.PHYSICAL)
                .startsAt(START)
                .build();
        when(bookings.book(1, 2, VisitType.PHYSICAL, START, null)).thenReturn(appointment);

        mvc.perform(post("/api/appointments").contentType(MediaType.APPLICATION_JSON).content(REQUEST))
                .andExpect(status().isCreated())
                .andExpect(jsonPath("$.patient").value("Ada Marsh"))
                .andExpect(jsonPath("$.practitioner").value("Dr. Birch"))
                .andExpect(jsonPath("$.start").value("2026-03-04T14:00"))
                .andExpect(jsonPath("$.end").value("2026-03-04T15:00"));
    }

    @Test
    void explainsARefusal() throws Exception {
        when(bookings.book(1, 2, VisitType.PHYSICAL, START, null)).thenThrow(new BookingRefusedException("off-duty"));

        mvc.perform(post("/api/appointments").contentType(MediaType.APPLICATION_JSON).content(REQUEST))
                .andExpect(status().is(422))
                .andExpect(jsonPath("$.detail").value("The practitioner does not work at that time."));
    }

    @Test
    void needsATypeAndATime() throws Exception {
        String body = "{\"patientId\": 1, \"practitionerId\": 2}";

        mvc.perform(post("/api/appointments").contentType(MediaType.APPLICATION_JSON).content(body))
                .andExpect(status().isBadRequest())
                .andExpect(jsonPath("$.fields", contains("start", "type")));
    }
}
