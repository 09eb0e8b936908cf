-- What holds of pipeline.sql once its tasks have caught up. Each query lists violations, after the
-- name of what they violate.

CREATE TEMPORARY TABLE history AS
SELECT name task, graph_run_group_id run, attempt_number attempt, state, error_message
FROM TABLE(INFORMATION_SCHEMA.TASK_HISTORY(RESULT_LIMIT => 10000)) WHERE query_id IS NOT NULL;

CREATE TEMPORARY TABLE runs AS SELECT DISTINCT run FROM marks WHERE task = 'COUNT_UP';

SELECT 'the history is too long to check', COUNT(*) FROM history HAVING COUNT(*) > 9900;

SELECT 'a step is missing or repeated', writer FROM ledger GROUP BY writer
HAVING COUNT(*) <> MAX(step) OR COUNT(DISTINCT step) <> MAX(step);

SELECT 'a sequence gave a value twice', ticket FROM ledger GROUP BY ticket HAVING COUNT(*) > 1;

-- Step n adds row n, raises row n - 1, and deletes row n - 2 if n is a multiple of 3.
SELECT 'a transaction is not whole', writer, step, amount FROM (
  SELECT writer, step, amount, 1 side FROM source
  UNION ALL
  SELECT writer, step, IFF(step < last, 2, 1), -1
  FROM (SELECT *, MAX(step) OVER (PARTITION BY writer) last FROM ledger)
  WHERE (step + 2) % 3 <> 0 OR step + 2 > last
) GROUP BY ALL HAVING SUM(side) <> 0;

SELECT 'the replica differs from its source', writer, step, amount
FROM (SELECT *, 1 side FROM source UNION ALL SELECT *, -1 FROM replica)
GROUP BY writer, step, amount, note HAVING SUM(side) <> 0;

SELECT 'the mirror with its pending changes differs from the source', writer, step, amount FROM (
  SELECT *, 1 side FROM source
  UNION ALL SELECT *, -1 FROM mirror
  UNION ALL SELECT writer, step, amount, note, IFF(METADATA$ACTION = 'INSERT', -1, 1) FROM for_mirror
) GROUP BY writer, step, amount, note HAVING SUM(side) <> 0;

SELECT 'a change was lost or applied twice', writer, step
FROM (SELECT writer, step, 1 side FROM ledger UNION ALL SELECT *, -1 FROM tally)
GROUP BY ALL HAVING SUM(side) <> 0;

-- Each fourth step begins by putting a file of three lines in each stage.
SELECT 'a file was loaded twice or in part', place, writer, step
FROM (SELECT 'inbox' place, * FROM arrived UNION ALL SELECT 'tray', * FROM unloaded)
GROUP BY ALL HAVING COUNT(*) <> 3 OR SUM(line) <> 6;

SELECT 'the pipe lost a file', * FROM (
  SELECT writer, step FROM ledger WHERE step % 4 = 0 EXCEPT SELECT writer, step FROM arrived);

SELECT 'a file is neither loaded nor in its stage', * FROM (
  SELECT writer, step FROM ledger WHERE step % 4 = 0
  EXCEPT SELECT writer, step FROM unloaded
  EXCEPT SELECT $1::INT, $2::INT FROM @tray);

SELECT 'an attempt never ended', * FROM history WHERE state NOT IN ('SUCCEEDED', 'FAILED', 'SKIPPED');

SELECT 'the history contradicts the data', task, run, attempt, SUM(side) FROM (
  SELECT task, run, attempt, 1 side FROM marks WHERE task NOT IN ('STEPWISE', 'ON_SUCCESS')
  UNION ALL
  SELECT task, run, attempt, -1 FROM history
  WHERE state = 'SUCCEEDED' AND task NOT IN ('STEPWISE', 'REPLICATE')
) GROUP BY ALL HAVING SUM(side) <> 0;

-- Its COPY commits only if it finds a file.
SELECT 'an attempt committed other statements than its history says', * FROM (
  SELECT h.*, REGEXP_SUBSTR(error_message, 'after (\\d+) committed', 1, 1, 'e')::INT said,
    (SELECT COUNT(*) FROM marks m WHERE m.task = h.task AND m.run = h.run AND m.attempt = h.attempt) n
  FROM history h WHERE task = 'STEPWISE')
WHERE state = 'SUCCEEDED' AND n <> 2 OR said NOT BETWEEN n AND n + SIGN(n);

SELECT 'a commit has no attempt', * FROM (
  SELECT task, run, attempt FROM marks WHERE task <> 'ON_SUCCESS'
  EXCEPT SELECT task, run, attempt FROM history);

SELECT 'a run did not do each of its tasks once', run, task FROM (
  SELECT run, column1 task, 1 side
  FROM runs, (VALUES ('COUNT_UP'), ('FLAKY'), ('STEPWISE'), ('TIDY'))
  UNION ALL
  SELECT run, task, -1 FROM history WHERE state = 'SUCCEEDED' AND run IN (SELECT run FROM runs)
) GROUP BY ALL HAVING SUM(side) <> 0;

SELECT 'an XCom value was lost', * FROM marks WHERE task = 'FLAKY' AND note IS DISTINCT FROM run;

-- One that fails is logged, and not tried again.
SELECT 'a callback did not run once', run FROM runs
WHERE (SELECT COUNT(*) FROM marks m WHERE m.task = 'ON_SUCCESS' AND m.run = runs.run) <> 1
  AND run NOT IN (
    SELECT graph_run_group_id FROM TABLE(INFORMATION_SCHEMA.TASK_LOG(RESULT_LIMIT => 10000))
    WHERE message LIKE 'ON_SUCCESS failed: %.db%');

SELECT 'an attempt failed for no good reason', * FROM history
WHERE state = 'FAILED' AND NOT error_message RLIKE
  '.*(Division by zero|was interrupted after|disk is full|Could not read or write).*';
