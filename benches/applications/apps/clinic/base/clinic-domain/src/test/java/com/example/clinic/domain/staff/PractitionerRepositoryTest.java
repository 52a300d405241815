package com.example.clinic.domain.staff;

import static org.assertj.core.api.Assertions.assertThat;

import com.example.clinic.domain.TimeSlot;
import java.time.Duration;
import java.time.LocalDateTime;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.data.jpa.test.autoconfigure.DataJpaTest;

@DataJpaTest(showSql = false)
class PractitionerRepositoryTest {

    @Autowired
    private PractitionerRepository practitioners;

    @Test
    void listsThoseWhoStillWorkHere() {
        assertThat(practitioners.findByActiveTrueOrderByName())
                .extracting(Practitioner::getName)
                .containsExactly("Dr. Alder", "Dr. Birch");
    }

    @Test
    void loadsShifts() {
        TimeSlot thursdayMorning = TimeSlot.of(LocalDateTime.of(2026, 3, 5, 8, 0), Duration.ofHours(1));

        assertThat(practitioners.require(2).worksDuring(thursdayMorning)).isTrue();
        assertThat(practitioners.require(1).worksDuring(thursdayMorning)).isFalse();
    }
}
