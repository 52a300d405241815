package com.example.clinic.web.patient;

import static org.hamcrest.Matchers.containsString;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.get;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.post;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.content;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.header;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.jsonPath;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.status;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.view;

import com.example.clinic.web.IntegrationTest;
import org.junit.jupiter.api.Test;
import org.springframework.http.MediaType;

class PatientFlowTest extends IntegrationTest {

    @Test
    void registersAndFindsAPatient() throws Exception {
        String body = """
                {"firstName": "Gil", "lastName": "north-west", "dateOfBirth": "1990-05-17", "phone": "305-555-0177"}
                """;

        mvc.perform(post("/api/patients").contentType(MediaType.APPLICATION_JSON).content(body))
                .andExpect(status().isCreated())
                .andExpect(header().string("Location", "/api/patients/100"));

        mvc.perform(get("/api/patients").param("q", "north"))
                .andExpect(status().isOk())
                .andExpect(jsonPath("$[0].name").value("Gil North-West"))
                .andExpect(jsonPath("$[0].mrn").value("MR000100-7"))
                .andExpect(jsonPath("$[0].coverage").value("SELF_PAY"));
    }

    @Test
    void anEmailAddressRegistersOnce() throws Exception {
        String body = """
                {"firstName": "Ada", "lastName": "Marsh", "dateOfBirth": "1985-04-12", "email": "ADA.MARSH@example.com"}
                """;

        mvc.perform(post("/api/patients").contentType(MediaType.APPLICATION_JSON).content(body))
                .andExpect(status().isConflict());
    }

    @Test
    void welcomesThoseWhoUseTheForm() throws Exception {
        mvc.perform(post("/register").param("firstName", "Gil").param("lastName", "North").param("dateOfBirth", "1990-05-17"))
                .andExpect(view().name("patients/welcome"))
                .andExpect(content().string(containsString("Welcome, Gil.")))
                .andExpect(content().string(containsString("record number MR000100-7")));
    }
}
