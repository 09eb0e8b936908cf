-- The pipeline that the reliability tests interrupt. Its writers are in pipeline.c, and
-- invariants.sql says what must hold of it. Every effect would show if it happened twice.

CREATE SEQUENCE tickets;
CREATE TABLE ledger (writer INT, step INT, ticket INT DEFAULT tickets.NEXTVAL);
CREATE TABLE source (writer INT, step INT, amount INT, note STRING);
CREATE TABLE replica LIKE source;
CREATE TABLE mirror LIKE source;
CREATE TABLE tally (writer INT, step INT);
CREATE TABLE arrived (writer INT, step INT, line INT);
CREATE TABLE unloaded (writer INT, step INT, line INT);
-- What attempts have committed, by their own account.
CREATE TABLE marks (task STRING, run STRING, attempt INT, note STRING);

CREATE STREAM for_replica ON TABLE source;
CREATE STREAM for_mirror ON TABLE source;
CREATE STREAM for_tally ON TABLE ledger APPEND_ONLY = TRUE;

CREATE STAGE inbox;
CREATE PIPE feed AUTO_INGEST = TRUE AS COPY INTO arrived FROM @inbox;
CREATE STAGE tray;

CREATE FUNCTION this_run () RETURNS STRING
AS $$SYSTEM$TASK_RUNTIME_INFO('CURRENT_TASK_GRAPH_RUN_GROUP_ID')$$;
CREATE FUNCTION this_attempt () RETURNS INT AS $$SYSTEM$TASK_CONTEXT():attempt::INT$$;

CREATE TASK replicate RETRIES = 1000 RETRY_DELAY = '0 SECONDS'
WHEN SYSTEM$STREAM_HAS_DATA('for_replica') AS
MERGE INTO replica r
USING (SELECT * FROM for_replica WHERE METADATA$ACTION = 'INSERT' OR NOT METADATA$ISUPDATE) c
ON r.writer = c.writer AND r.step = c.step AND (c.METADATA$ACTION = 'DELETE' OR c.METADATA$ISUPDATE)
WHEN MATCHED AND c.METADATA$ACTION = 'DELETE' THEN DELETE
WHEN MATCHED THEN UPDATE SET amount = c.amount
WHEN NOT MATCHED THEN INSERT VALUES (c.writer, c.step, c.amount, c.note);

CREATE TASK reflect SCHEDULE = '10 SECONDS' RETRIES = 1000 RETRY_DELAY = '0 SECONDS' AS
BEGIN
  BEGIN TRANSACTION;
  MERGE INTO mirror r
  USING (SELECT * FROM for_mirror WHERE METADATA$ACTION = 'INSERT' OR NOT METADATA$ISUPDATE) c
  ON r.writer = c.writer AND r.step = c.step
    AND (c.METADATA$ACTION = 'DELETE' OR c.METADATA$ISUPDATE)
  WHEN MATCHED AND c.METADATA$ACTION = 'DELETE' THEN DELETE
  WHEN MATCHED THEN UPDATE SET amount = c.amount
  WHEN NOT MATCHED THEN INSERT VALUES (c.writer, c.step, c.amount, c.note);
  INSERT INTO marks SELECT 'REFLECT', this_run(), this_attempt(), NULL;
  COMMIT;
END;

CREATE TASK count_up RETRIES = 1000 RETRY_DELAY = '0 SECONDS'
WHEN SYSTEM$STREAM_HAS_DATA('for_tally') AS
BEGIN
  SELECT SYSTEM$XCOM_PUSH('run', this_run());
  BEGIN TRANSACTION;
  INSERT INTO tally SELECT writer, step FROM for_tally;
  INSERT INTO marks SELECT 'COUNT_UP', this_run(), this_attempt(), NULL;
  COMMIT;
END;

-- Fails at first in each run.
CREATE TASK flaky AFTER count_up AS
INSERT INTO marks
SELECT 'FLAKY', this_run(), this_attempt() + 0 / (this_attempt() - 1),
  SYSTEM$XCOM_PULL('count_up', 'run')::STRING;
ALTER TASK flaky SET
  ON_SUCCESS = $$INSERT INTO marks SELECT 'ON_SUCCESS', this_run(), this_attempt(), NULL$$;

CREATE TASK stepwise AFTER count_up AS
BEGIN
  INSERT INTO marks SELECT 'STEPWISE', this_run(), this_attempt(), 'first';
  COPY INTO unloaded FROM @tray PURGE = TRUE;
  INSERT INTO marks SELECT 'STEPWISE', this_run(), this_attempt(), 'last';
END;

CREATE TASK tidy FINALIZE = count_up AS
INSERT INTO marks SELECT 'TIDY', this_run(), this_attempt(), NULL;

ALTER TASK replicate RESUME;
ALTER TASK reflect RESUME;
SELECT SYSTEM$TASK_DEPENDENTS_ENABLE('count_up');
