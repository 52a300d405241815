package com.example.clinic.billing;

import jakarta.validation.constraints.Max;
import jakarta.validation.constraints.Min;
import jakarta.validation.constraints.NotBlank;
import lombok.Data;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.context.annotation.PropertySource;
import org.springframework.stereotype.Component;
import org.springframework.validation.annotation.Validated;

@Data
@Validated
@Component
@PropertySource("classpath:billing.properties")
@ConfigurationProperties("clinic.billing")
public class BillingProperties {

    @NotBlank
    private String invoicePrefix = "INV";

    @Min(1)
    private int paymentDays = 30;

    @Max(50)
    private int weekendPercent = 25;

    @Max(100)
    private int lateCancellationPercent = 50;
}
