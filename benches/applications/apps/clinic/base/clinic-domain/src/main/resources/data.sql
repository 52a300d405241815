-- Demonstration data. Everybody here is fictional.

insert into patients (id, record_number, first_name, last_name, born_on, email, phone, channel, coverage, archived) values
    (1, 'MR000001-1', 'Ada', 'Marsh', '1985-04-12', 'ada.marsh@example.com', '+13055550101', 'EMAIL', 'STANDARD', false),
    (2, 'MR000002-2', 'Bruno', 'Marlow', '1952-11-30', null, '+13055550102', 'SMS', 'BASIC', false),
    (3, 'MR000003-3', 'Cleo', 'Tamarin', '2018-07-01', 'tamarin.family@example.com', null, 'EMAIL', 'PREMIUM', false),
    (4, 'MR000004-4', 'Dev', 'Martin', '1970-01-25', 'dev.martin@example.com', null, 'NONE', 'SELF_PAY', true),
    (5, 'MR000005-5', 'Elsa', 'Quill', '1999-09-09', 'elsa.quill@example.com', '+17865550105', 'NONE', 'SELF_PAY', false);

insert into practitioners (id, name, specialty, room, biography, active) values
    (1, 'Dr. Alder', 'GENERAL', '101', 'Family doctor since **2009**.', true),
    (2, 'Dr. Birch', 'CARDIOLOGY', '204', 'Runs the *heart health* program.', true),
    (3, 'Dr. Cedar', 'DERMATOLOGY', '205', null, false);

insert into shifts (practitioner_id, weekday, opens_at, closes_at) values
    (1, 'MONDAY', '09:00', '17:00'),
    (1, 'TUESDAY', '09:00', '12:00'),
    (1, 'WEDNESDAY', '09:00', '17:00'),
    (1, 'SATURDAY', '09:00', '12:00'),
    (2, 'TUESDAY', '13:00', '17:00'),
    (2, 'THURSDAY', '08:00', '12:00'),
    (3, 'FRIDAY', '09:00', '15:00');

insert into appointments (id, patient_id, practitioner_id, visit_type, starts_at, status, reason, reminded) values
    (1, 1, 1, 'CONSULTATION', '2026-01-12 10:00:00', 'COMPLETED', 'Persistent cough', true),
    (2, 2, 2, 'CONSULTATION', '2026-02-10 14:00:00', 'COMPLETED', 'Palpitations', true),
    (3, 5, 1, 'VACCINATION', '2026-02-16 09:00:00', 'COMPLETED', 'Flu shot', true),
    (4, 2, 1, 'PHYSICAL', '2026-02-28 09:00:00', 'COMPLETED', 'Annual physical', true),
    (5, 1, 1, 'FOLLOW_UP', '2026-03-03 09:00:00', 'BOOKED', 'Test results', false),
    (6, 2, 1, 'CONSULTATION', '2026-03-03 10:00:00', 'BOOKED', 'Dizziness', false),
    (7, 5, 1, 'CONSULTATION', '2026-03-03 11:00:00', 'CANCELLED', 'Back pain', false),
    (8, 3, 2, 'CONSULTATION', '2026-03-03 13:00:00', 'BOOKED', 'Heart murmur', true),
    (9, 3, 1, 'VACCINATION', '2026-03-11 15:00:00', 'BOOKED', 'Booster', false);

insert into invoices (id, invoice_number, appointment_id, issued_on, due_on, status, insurer_share) values
    (1, 'INV-2026-0001', 1, '2026-01-12', '2026-02-11', 'OPEN', 56.00),
    (2, 'INV-2026-0002', 2, '2026-02-10', '2026-03-12', 'OPEN', 50.00),
    (3, 'INV-2026-0003', 3, '2026-02-16', '2026-03-18', 'PAID', 0.00);

insert into invoice_lines (invoice_id, line_index, code, description, amount) values
    (1, 0, 'C10', 'Consultation', 80.00),
    (2, 0, 'C10', 'Consultation', 80.00),
    (2, 1, 'SPC', 'Cardiology surcharge', 28.00),
    (2, 2, 'SEN', 'Senior discount', -8.00),
    (3, 0, 'V10', 'Vaccination', 25.00);
