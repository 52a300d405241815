package com.example.clinic.billing.pricing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.example.clinic.billing.BillingProperties;
import com.example.clinic.billing.Visits;
import com.example.clinic.domain.Money;
import com.example.clinic.domain.invoice.Invoice;
import com.example.clinic.domain.invoice.InvoiceLine;
import com.example.clinic.domain.patient.CoverageTier;
import com.example.clinic.domain.staff.Specialty;
import com.example.clinic.domain.visit.Appointment;
import com.example.clinic.domain.visit.AppointmentStatus;
import com.example.clinic.domain.visit.VisitType;
import java.math.BigDecimal;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PriceCalculatorTest {

    private final BillingProperties properties = new BillingProperties();
    private final PriceCalculator calculator = new PriceCalculator(
            List.of(new SpecialistSurcharge(), new WeekendSurcharge(properties), new SeniorDiscount()), properties);
    private final Appointment visit = Visits.completed();

    @Test
    void aPlainVisitHasOneLine() {
        visit.setType(VisitType.FOLLOW_UP);

        assertThat(calculator.linesFor(visit))
                .extracting(InvoiceLine::getCode, InvoiceLine::getDescription, InvoiceLine::getAmount)
                .containsExactly(tuple("C20", "Follow-up", Money.of("45")));
    }

    @Test
    void specialistsCostMore() {
        visit.getPractitioner().setSpecialty(Specialty.DERMATOLOGY);

        assertThat(total()).isEqualByComparingTo("96.00");
    }

    @Test
    void saturdaysCostMore() {
        visit.setStartsAt(Visits.MONDAY.plusDays(5).atTime(10, 0));

        assertThat(total()).isEqualByComparingTo("100.00");
    }

    @Test
    void theDiscountStartsOnTheSixtyFifthBirthday() {
        visit.getPatient().setDateOfBirth(Visits.MONDAY.minusYears(65));
        assertThat(total()).isEqualByComparingTo("72.00");

        visit.getPatient().setDateOfBirth(Visits.MONDAY.minusYears(65).plusDays(1));
        assertThat(total()).isEqualByComparingTo("80.00");
    }

    @Test
    void aLateCancellationCostsHalfAndIsNotInsured() {
        visit.setStatus(AppointmentStatus.CANCELLED_LATE);
        visit.getPatient().setCoverage(CoverageTier.PREMIUM);

        assertThat(total()).isEqualByComparingTo("40.00");
        assertThat(calculator.insurerShare(visit, total())).isZero();
    }

    @ParameterizedTest
    @CsvSource({"SELF_PAY, 100, 0", "BASIC, 100, 50", "BASIC, 150, 60", "STANDARD, 200, 120", "PREMIUM, 200, 180"})
    void theInsurerPaysItsShareUpToTheCap(CoverageTier tier, String total, String share) {
        visit.getPatient().setCoverage(tier);

        assertThat(calculator.insurerShare(visit, Money.of(total))).isEqualByComparingTo(share);
    }

    private BigDecimal total() {
        return Invoice.builder().lines(calculator.linesFor(visit)).build().getTotal();
    }
}
