package com.example.clinic.web.appointment;

import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.hasSize;
import static org.hamcrest.Matchers.startsWith;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.get;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.post;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.jsonPath;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.status;

import com.example.clinic.web.IntegrationTest;
import org.junit.jupiter.api.Test;
import org.springframework.http.MediaType;
import org.springframework.test.web.servlet.ResultActions;

class BookingFlowTest extends IntegrationTest {

    @Test
    void aSlotCanBeBookedOnce() throws Exception {
        book(1, "2026-03-04T09:00").andExpect(status().isCreated()).andExpect(jsonPath("$.status").value("BOOKED"));

        book(5, "2026-03-04T09:15").andExpect(status().is(422)).andExpect(jsonPath("$.code").value("slot-taken"));
    }

    @Test
    void thisMorningIsOpenFromTen() throws Exception {
        book(1, "2026-03-02T09:30").andExpect(jsonPath("$.code").value("too-soon"));
        book(1, "2026-03-02T10:00").andExpect(status().isCreated());
    }

    @Test
    void theCalendarIsOpenForTwoMonths() throws Exception {
        book(1, "2026-04-29T10:00").andExpect(status().isCreated());
        book(1, "2026-05-04T10:00").andExpect(jsonPath("$.code").value("too-far"));
    }

    @Test
    void nobodyIsSeenAfterHours() throws Exception {
        book(1, "2026-03-04T18:00").andExpect(status().is(422)).andExpect(jsonPath("$.code").value("off-duty"));
    }

    @Test
    void listsFreeSlots() throws Exception {
        mvc.perform(get("/api/practitioners/1/slots").param("day", "2026-03-03"))
                .andExpect(status().isOk())
                .andExpect(jsonPath("$", hasSize(4)))
                .andExpect(jsonPath("$[0]", startsWith("09:30")));
    }

    @Test
    void aCancellationIsKept() throws Exception {
        mvc.perform(post("/api/appointments/9/cancel")).andExpect(status().isOk());

        mvc.perform(get("/api/appointments/9")).andExpect(jsonPath("$.status").value("CANCELLED"));
    }

    @Test
    void historyStartsWithTheLatestVisit() throws Exception {
        mvc.perform(get("/api/patients/2/appointments"))
                .andExpect(status().isOk())
                .andExpect(jsonPath("$[*].id", contains(6, 4, 2)));
    }

    private ResultActions book(long patient, String start) throws Exception {
        String body = """
                {"patientId": %d, "practitionerId": 1, "type": "CONSULTATION", "start": "%s"}
                """.formatted(patient, start);
        return mvc.perform(post("/api/appointments").contentType(MediaType.APPLICATION_JSON).content(body));
    }
}
