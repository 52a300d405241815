package com.example.clinic.domain;

import org.springframework.boot.autoconfigure.SpringBootApplication;

@SpringBootApplication
class DomainTestApplication {
}
