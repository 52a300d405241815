package com.example.clinic.web;

import java.time.Clock;
import java.time.Instant;
import java.time.ZoneId;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.context.TestConfiguration;
import org.springframework.boot.webmvc.test.autoconfigure.AutoConfigureMockMvc;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Primary;
import org.springframework.test.context.ActiveProfiles;
import org.springframework.test.context.jdbc.Sql;
import org.springframework.test.web.servlet.MockMvc;

/** The whole application on the demonstration data, at eight on Monday, March 2, 2026. */
@SpringBootTest
@AutoConfigureMockMvc
@ActiveProfiles("test")
@Import(IntegrationTest.FixedTime.class)
@Sql({"/reset.sql", "/data.sql"})
public abstract class IntegrationTest {

    @Autowired
    protected MockMvc mvc;

    @TestConfiguration
    static class FixedTime {

        @Bean
        @Primary
        Clock fixedClock(@Value("${clinic.time-zone}") ZoneId zone) {
            return Clock.fixed(Instant.parse("2026-03-02T13:00:00Z"), zone);
        }
    }
}
