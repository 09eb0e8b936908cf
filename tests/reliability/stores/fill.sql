-- What a kept store holds besides the objects of tests/engine/every-kind.sql.
USE SCHEMA main.public;

CREATE TABLE kinds (n NUMBER(38,2), f FLOAT, s STRING, b BINARY, yes BOOLEAN, d DATE, t TIME,
  ntz TIMESTAMP_NTZ, ltz TIMESTAMP_LTZ, tz TIMESTAMP_TZ, v VARIANT, o OBJECT, a ARRAY);
INSERT INTO kinds SELECT 123456789012345678901234567890.12, 'NaN', 'Zoë', 'C0FFEE'::BINARY, TRUE,
  '9999-12-31', '23:59:59.123456789', '0001-01-01 00:00:00.000000001', '2020-02-29 12:00:00Z',
  '2020-02-29 12:00:00 +05:45', PARSE_JSON('[1.50, 25e-1, null, "x"]'), {'k': {'j': 1}}, [1, NULL];
INSERT INTO kinds (n, f) VALUES (-0.01, 0.1);

CREATE SEQUENCE serial;
CREATE TABLE stock (id INT AUTOINCREMENT, item STRING, lot INT DEFAULT serial.NEXTVAL);
INSERT INTO stock (item) VALUES ('nut'), ('bolt'), ('cog');
CREATE STREAM changes ON TABLE stock;
CREATE STREAM additions ON TABLE stock APPEND_ONLY = TRUE;
UPDATE stock SET item = 'screw' WHERE id = 2;
DELETE FROM stock WHERE id = 3;
INSERT INTO stock (item) VALUES ('pin');

CREATE TABLE gone AS SELECT 'back again' note;
DROP TABLE gone;

CREATE STAGE tray;
CREATE TABLE loaded (item STRING);
COPY INTO @tray/items FROM (SELECT item FROM stock);
COPY INTO loaded FROM @tray;

-- The second task's retry is still to come, and so is the finalizer.
CREATE TABLE notes (note STRING);
CREATE TASK first ON_SUCCESS = $$INSERT INTO notes VALUES ('callback')$$
AS SELECT SYSTEM$XCOM_PUSH('word', 'kept');
CREATE TASK second RETRIES = 1 RETRY_DELAY = '1 HOUR' EMAIL = 'a@example.com' AFTER first AS
INSERT INTO notes SELECT SYSTEM$XCOM_PULL('first', 'word')::STRING
WHERE 1 / (SYSTEM$TASK_CONTEXT():attempt::INT - 1) > 0;
CREATE TASK last FINALIZE = first AS INSERT INTO notes VALUES ('finalizer');
ALTER TASK second RESUME;
ALTER TASK last RESUME;
EXECUTE TASK first;
