package com.example.clinic.domain.staff;

import com.example.clinic.domain.NotFoundException;
import java.util.List;
import org.springframework.data.jpa.repository.JpaRepository;

public interface PractitionerRepository extends JpaRepository<Practitioner, Long> {

    List<Practitioner> findByActiveTrueOrderByName();

    default Practitioner require(long id) {
        return findById(id).orElseThrow(() -> new NotFoundException("Practitioner", id));
    }
}
