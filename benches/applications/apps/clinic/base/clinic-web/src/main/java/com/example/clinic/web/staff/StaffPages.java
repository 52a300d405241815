package com.example.clinic.web.staff;

import com.example.clinic.domain.staff.Practitioner;
import com.example.clinic.domain.staff.PractitionerRepository;
import com.example.clinic.domain.visit.AppointmentRepository;
import java.time.Clock;
import java.time.LocalDate;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import lombok.RequiredArgsConstructor;
import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestParam;

@Controller
@RequiredArgsConstructor
public class StaffPages {

    private final PractitionerRepository practitioners;
    private final AppointmentRepository appointments;
    private final Markdown markdown;
    private final Clock clock;

    @GetMapping("/staff")
    String team(Model model) {
        List<Practitioner> team = practitioners.findByActiveTrueOrderByName();
        model.addAttribute("practitioners", team);
        model.addAttribute("biographies", team.stream()
                .collect(Collectors.toMap(Practitioner::getId, member -> markdown.toHtml(member.getBiography()))));
        return "staff/team";
    }

    @GetMapping("/staff/{id}/day")
    String day(@PathVariable long id, @RequestParam Optional<LocalDate> date, Model model) {
        LocalDate day = date.orElseGet(() -> LocalDate.now(clock));
        model.addAttribute("practitioner", practitioners.require(id));
        model.addAttribute("day", day);
        model.addAttribute("appointments", appointments.findDay(id, day));
        return "staff/day";
    }
}
