package com.example.clinic.web.patient;

import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.mockito.Mockito.verifyNoInteractions;
import static org.mockito.Mockito.when;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.get;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.post;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.content;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.jsonPath;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.model;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.status;

import com.example.clinic.domain.NotFoundException;
import com.example.clinic.domain.patient.Patient;
import java.time.LocalDate;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.webmvc.test.autoconfigure.WebMvcTest;
import org.springframework.context.annotation.Import;
import org.springframework.http.MediaType;
import org.springframework.test.context.ActiveProfiles;
import org.springframework.test.context.bean.override.mockito.MockitoBean;
import org.springframework.test.web.servlet.MockMvc;

@WebMvcTest({PatientController.class, RegistrationPage.class})
@Import(PatientMapperImpl.class)
@ActiveProfiles("test")
class PatientControllerTest {

    @Autowired
    private MockMvc mvc;

    @MockitoBean
    private PatientService patients;

    @Test
    void showsAPatient() throws Exception {
        Patient patient = Patient.builder()
                .recordNumber("MR000012-5")
                .firstName("Ada")
                .lastName("Marsh")
                .dateOfBirth(LocalDate.of(1985, 4, 12))
                .phone("+13055550101")
                .build();
        patient.setId(12L);
        when(patients.find(12)).thenReturn(patient);

        mvc.perform(get("/api/patients/12"))
                .andExpect(status().isOk())
                .andExpect(jsonPath("$.mrn").value("MR000012-5"))
                .andExpect(jsonPath("$.name").value("Ada Marsh"))
                .andExpect(jsonPath("$.phone").value("(305) 555-0101"))
                .andExpect(jsonPath("$.email").doesNotHaveJsonPath());
    }

    @Test
    void anUnknownPatientIsNotFound() throws Exception {
        when(patients.find(99)).thenThrow(new NotFoundException("Patient", 99));

        mvc.perform(get("/api/patients/99"))
                .andExpect(status().isNotFound())
                .andExpect(jsonPath("$.detail").value("Patient 99 was not found"));
    }

    @Test
    void namesEveryInvalidField() throws Exception {
        String body = """
                {"firstName": " ", "lastName": "Marsh", "dateOfBirth": "2999-01-01", "email": "nope", "phone": "12"}
                """;

        mvc.perform(post("/api/patients").contentType(MediaType.APPLICATION_JSON).content(body))
                .andExpect(status().isBadRequest())
                .andExpect(jsonPath("$.fields", contains("dateOfBirth", "email", "firstName", "phone")));
        verifyNoInteractions(patients);
    }

    @Test
    void showsTheRegistrationForm() throws Exception {
        mvc.perform(get("/register"))
                .andExpect(status().isOk())
                .andExpect(content().string(containsString("Register as a patient")))
                .andExpect(content().string(containsString("name=\"dateOfBirth\"")));
    }

    @Test
    void showsTheFormAgainWithItsErrors() throws Exception {
        mvc.perform(post("/register")
                        .param("firstName", "Ada")
                        .param("lastName", "Marsh")
                        .param("dateOfBirth", "1985-04-12")
                        .param("phone", "555-0101"))
                .andExpect(model().attributeHasFieldErrors("form", "phone"))
                .andExpect(content().string(containsString("Enter a phone number with its area code.")));
    }
}
