spring:
  application:
    name: clinic
  jpa:
    open-in-view: false
    hibernate:
      ddl-auto: validate
  messages:
    fallback-to-system-locale: false
  mvc:
    format:
      date: iso

clinic:
  name: Bayside Clinic
  time-zone: America/New_York
  scheduling:
    lead-time: 2h
    horizon-days: 60
    slot-step: 30m
    free-cancellation: 48h
  reminders:
    hours-ahead: 36
