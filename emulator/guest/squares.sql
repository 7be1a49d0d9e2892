-- A workload for sqlite3: the number of distinct squares modulo 1009, which is 505.
WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 5000)
SELECT count(DISTINCT n * n % 1009) FROM numbers;
