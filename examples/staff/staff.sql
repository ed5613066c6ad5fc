-- Made-up staff, in SQL that SQLite, PostgreSQL and MySQL all run.
DROP TABLE IF EXISTS employees;
DROP TABLE IF EXISTS departments;

CREATE TABLE departments (id int PRIMARY KEY, name varchar(20));
INSERT INTO departments VALUES (10, 'Sales'), (11, 'Legal'), (12, 'Stores'), (14, 'Workshop');

CREATE TABLE employees (
  name varchar(20), state varchar(20), born date, salary decimal(10, 2), department int
);
INSERT INTO employees VALUES
  ('Ada', 'Utah', '1971-03-02', 5200.50, 10),
  ('Ben', 'Utah', '1984-11-30', 4100.25, 11),
  ('Cleo', 'Utah', '1960-10-19', 9000.00, 12),
  ('Dev', 'Ohio', '1960-10-20', 6100.00, 14),
  ('Eli', 'Ohio', '1990-07-04', NULL, 14),
  ('Flo', 'Iowa', '1979-01-15', 4800.00, 17),
  ('Gus', 'Texas', '1988-05-05', 5000.00, 10);
