package com.example.clinic.scheduling;

import java.time.Duration;
import lombok.Data;
import org.springframework.boot.context.properties.ConfigurationProperties;

@Data
@ConfigurationProperties("clinic.scheduling")
public class SchedulingProperties {

    private Duration leadTime = Duration.ofHours(2);

    private int horizonDays = 90;

    private Duration slotStep = Duration.ofMinutes(15);

    private Duration freeCancellation = Duration.ofHours(24);
}
