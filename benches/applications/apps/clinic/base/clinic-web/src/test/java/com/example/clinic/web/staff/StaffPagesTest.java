package com.example.clinic.web.staff;

import static org.assertj.core.api.Assertions.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.not;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.get;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.content;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.status;

import com.example.clinic.web.IntegrationTest;
import org.junit.jupiter.api.Test;

class StaffPagesTest extends IntegrationTest {

    @Test
    void introducesTheTeam() throws Exception {
        mvc.perform(get("/staff"))
                .andExpect(status().isOk())
                .andExpect(content().string(containsString("Cardiology")))
                .andExpect(content().string(containsString("since <strong>2009</strong>")))
                .andExpect(content().string(not(containsString("Dr. Cedar"))));
    }

    @Test
    void listsADaysAppointments() throws Exception {
        String page = mvc.perform(get("/staff/1/day").param("date", "2026-03-03"))
                .andExpect(status().isOk())
                .andReturn().getResponse().getContentAsString();

        assertThat(page).contains("Appointments of Dr. Alder", "Tuesday, March 3");
        assertThat(page).containsSubsequence("09:00", "09:15", "Ada Marsh", "Booked", "Elsa Quill", "Cancelled");
    }

    @Test
    void saysSoWhenTodayIsEmpty() throws Exception {
        mvc.perform(get("/staff/2/day")).andExpect(content().string(containsString("Nothing is booked.")));
    }
}
