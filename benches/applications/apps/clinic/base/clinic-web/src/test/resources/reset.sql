delete from invoice_lines;
delete from invoices;
delete from appointments;
delete from shifts;
delete from practitioners;
delete from patients;
alter table patients alter column id restart with 100;
