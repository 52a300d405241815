package com.example.clinic.web.patient;

import jakarta.validation.Valid;
import lombok.RequiredArgsConstructor;
import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.validation.BindingResult;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.ModelAttribute;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;

@Controller
@RequestMapping("/register")
@RequiredArgsConstructor
public class RegistrationPage {

    private static final String FORM_VIEW = "patients/register";

    private final PatientService patients;
    private final PatientMapper mapper;

    @GetMapping
    String blank(@ModelAttribute("form") PatientForm form) {
        return FORM_VIEW;
    }

    @PostMapping
    String submit(@Valid @ModelAttribute("form") PatientForm form, BindingResult errors, Model model) {
        if (errors.hasErrors()) {
            return FORM_VIEW;
        }
        model.addAttribute("patient", patients.register(mapper.toPatient(form)));
        return "patients/welcome";
    }
}
