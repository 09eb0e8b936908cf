-- What the samples lack. Every task leaves a row that says what it saw.
CREATE TABLE seen (task STRING, what STRING);

CREATE PROCEDURE from_script() RETURNS STRING LANGUAGE JAVASCRIPT AS $$
  const rows = snowflake.execute({sqlText: "SELECT system$get_task_graph_config('deep.kept')"});
  rows.next();
  return rows.getColumnValue(1);
$$;
CREATE SCHEMA other;
CREATE PROCEDURE other.pass_on(n NUMBER) RETURNS STRING AS
BEGIN
  SELECT SYSTEM$XCOM_PUSH('twice', :n * 2), SYSTEM$XCOM_PUSH('nothing', NULL);
  RETURN SYSTEM$CURRENT_USER_TASK_NAME();
END;
USE SCHEMA public;

CREATE TASK begin_all
  CONFIG = '{"deep": {"kept": "it''s", "changed": 1}}' TIMEZONE = 'Asia/Tokyo' WEEK_START = 7
  SCHEDULE = '8 HOURS' CATCHUP = ALL OVERLAP_POLICY = ALLOW_CHILD_OVERLAP COMMENT = '{{ ds }} <b>'
  ON_FAILURE = $$INSERT INTO seen SELECT c:task, c:event || ' ' || c:attempt || ' ' || c:error_code
                 FROM (SELECT SYSTEM$TASK_CONTEXT() c);$$
AS BEGIN
  CALL SYSTEM$SET_RETURN_VALUE('a "return" \\ value');
  SELECT SYSTEM$XCOM_PUSH('exact', 12345678901234567890123456.789012),
         SYSTEM$XCOM_PUSH('time', '2027-03-01 09:00:00.123456789'::TIMESTAMP_NTZ),
         SYSTEM$XCOM_PUSH('object', {'a': [1, 'two']});
  INSERT INTO seen SELECT 'begin_all', TO_VARCHAR(0::TIMESTAMP_LTZ) || DAYOFWEEK('2027-03-01'::DATE);
END;

CREATE TASK "class ""{{ ds }}"" '''
%s" AFTER begin_all WHEN SYSTEM$GET_PREDECESSOR_RETURN_VALUE() = 'a "return" \\ value'
AS CALL other.pass_on(21);
CREATE TASK class EMAIL = 'a@example.com' EMAIL_ON_FAILURE = FALSE AFTER begin_all AS CALL from_script();
CREATE TASK asleep AFTER begin_all AS INSERT INTO seen VALUES ('asleep', 'ran');
CREATE TASK below_asleep AFTER asleep AS INSERT INTO seen VALUES ('below_asleep', 'ran');

CREATE TASK gather AFTER "class ""{{ ds }}"" '''
%s", class, asleep AS INSERT INTO seen SELECT 'gather', value::STRING FROM TABLE(FLATTEN([
  SYSTEM$XCOM_PULL('"class ""{{ ds }}"" ''''''\n%s"', 'twice'),
  SYSTEM$XCOM_PULL('"class ""{{ ds }}"" ''''''\n%s"'),
  SYSTEM$XCOM_PULL('public.class'),
  SYSTEM$XCOM_PULL('begin_all', 'exact'),
  DATE_PART(NANOSECOND, SYSTEM$XCOM_PULL('begin_all', 'time')::TIMESTAMP_NTZ),
  SYSTEM$XCOM_PULL('begin_all', 'object'):a[1],
  SYSTEM$XCOM_PULL('begin_all', 'missing') IS NULL,
  SYSTEM$GET_PREDECESSOR_RETURN_VALUE('BEGIN_ALL'),
  SYSTEM$GET_TASK_GRAPH_CONFIG('deep.changed'),
  SYSTEM$TASK_RUNTIME_INFO('CURRENT_ROOT_TASK_NAME'),
  '{{ ds }} %s """ \\ é', $$\$$]));

CREATE TASK not_wanted AFTER begin_all WHEN 1 = 2 AS INSERT INTO seen VALUES ('not_wanted', 'ran');
CREATE TASK all_or_nothing RETRIES = 1 RETRY_DELAY = '1 SECOND' AFTER begin_all
AS CALL SYSTEM$RUN_QUERIES(['INSERT INTO seen VALUES (''all_or_nothing'', ''half'')', 'SELECT 1 / 0']);
CREATE TASK left_open ON_FAILURE = 'INSERT INTO seen VALUES (''left_open'', ''failed'')'
AFTER begin_all AS BEGIN
  BEGIN TRANSACTION;
  INSERT INTO seen VALUES ('left_open', 'uncommitted');
END;
CREATE TASK too_slow USER_TASK_TIMEOUT_MS = 3000 ON_FAILURE = 'SELECT 1 / 0' AFTER begin_all AS BEGIN
  CALL SYSTEM$WAIT(60);
  INSERT INTO seen VALUES ('too_slow', 'ended');
END;

-- Airflow's one_failed would take the skipped parent of this one for a failure.
CREATE TASK below_failure AFTER all_or_nothing AS INSERT INTO seen VALUES ('below_failure', 'ran');
CREATE TASK no_rescue AFTER below_failure WHEN SYSTEM$PREDECESSORS_STATE('AT_LEAST_ONE_FAILED')
AS INSERT INTO seen VALUES ('no_rescue', 'ran');
CREATE TASK rescue AFTER all_or_nothing, not_wanted, gather, below_failure
  WHEN SYSTEM$PREDECESSORS_STATE('AT_LEAST_ONE_FAILED')
AS INSERT INTO seen SELECT 'rescue', column1 || ' ' || SYSTEM$TASK_COMPLETION_STATE(column1)
FROM VALUES ('ALL_OR_NOTHING'), ('NOT_WANTED'), ('GATHER'), ('BELOW_FAILURE'), ('ASLEEP');

CREATE TASK end_all FINALIZE = begin_all AS INSERT INTO seen SELECT 'end_all', COUNT(*) FROM seen;

SELECT SYSTEM$TASK_DEPENDENTS_ENABLE('begin_all');
ALTER TASK asleep SUSPEND;

-- A second graph has another owner, and is retried as a whole.
CREATE ROLE loader;
GRANT ROLE loader TO ROLE sysadmin;
GRANT EXECUTE TASK, EXECUTE MANAGED TASK ON ACCOUNT TO ROLE loader;
GRANT USAGE ON DATABASE features TO ROLE loader;
GRANT USAGE ON SCHEMA public TO ROLE loader;
GRANT INSERT ON TABLE seen TO ROLE loader;
CREATE TASK as_loader TASK_AUTO_RETRY_ATTEMPTS = 1 AS BEGIN
  SELECT SYSTEM$XCOM_PUSH('k', 1 / (SYSTEM$TASK_CONTEXT():attempt - 1));
  INSERT INTO seen SELECT 'as_loader', CURRENT_ROLE();
END;
GRANT OWNERSHIP ON TASK as_loader TO ROLE loader;
