// Queries to start from.
import type { TableSchema } from '../../pkg/tideroot.js';

export interface Starter {
  title: string;
  /** It is offered where this table has rows. */
  needs: string;
  sql: string;
}

const LAST_HEAP = '(SELECT max(heap) FROM heap)';

export const STARTERS: Starter[] = [
  {
    title: 'Percentiles by name',
    needs: 'slice',
    sql: `SELECT name, count(*) AS n,
  quantile_disc(dur, 0.5) AS p50_ns,
  quantile_disc(dur, 0.95) AS p95_ns,
  max(dur) AS max_ns, arg_max(id, dur) AS longest
FROM slice
GROUP BY name
ORDER BY p95_ns DESC`,
  },
  {
    title: 'Percentiles by an argument',
    needs: 'arg',
    sql: `SELECT s.name, a.key, a.text, count(*) AS n,
  quantile_disc(s.dur, 0.95) AS p95_ns
FROM slice s JOIN arg a ON a.slice_id = s.id
WHERE a.text IS NOT NULL -- AND a.key = 'route'
GROUP BY ALL
ORDER BY n DESC, p95_ns DESC`,
  },
  {
    title: 'Slices far above their usual length',
    needs: 'slice',
    sql: `WITH usual AS (
  SELECT name, quantile_disc(dur, 0.5) AS median_ns
  FROM slice GROUP BY name)
SELECT id, name, ts, dur, median_ns
FROM slice JOIN usual USING (name)
WHERE dur > 3 * median_ns
ORDER BY dur - median_ns DESC
LIMIT 1000`,
  },
  {
    title: 'Self time by caller',
    needs: 'slice',
    sql: `SELECT p.name AS caller, s.name, count(*) AS n,
  sum(s.self) AS self_ns
FROM slice s LEFT JOIN slice p ON p.id = s.parent_id
GROUP BY ALL
ORDER BY self_ns DESC`,
  },
  {
    title: 'Slices started in each 100 ms',
    needs: 'slice',
    sql: `WITH counts AS (
  SELECT ts // 100_000_000 AS step, count(*) AS n
  FROM slice GROUP BY step)
SELECT step * 100_000_000 AS ts, coalesce(n, 0) AS value
FROM (SELECT unnest(range(max(step) + 2)) AS step FROM counts)
LEFT JOIN counts USING (step)
ORDER BY ts`,
  },
  {
    title: 'The longest frames',
    needs: 'frame',
    sql: `SELECT slice_id, number, ts, dur, jank, reason
FROM frame
ORDER BY dur DESC`,
  },
  {
    title: 'Who wakes whom',
    needs: 'thread_state',
    sql: `SELECT t.name AS thread, w.name AS waker,
  count(*) AS n, sum(s.dur) AS waited_ns
FROM thread_state s
JOIN track t ON t.id = s.track_id
JOIN track w ON w.id = s.waker_track_id
WHERE s.state IN ('sleeping', 'blocked')
GROUP BY ALL
ORDER BY n DESC`,
  },
  {
    title: 'The most frequent log lines',
    needs: 'log',
    sql: `SELECT level, tag,
  regexp_replace(message, '\\d+', '#', 'g') AS line,
  count(*) AS n, min(ts) AS ts
FROM log
GROUP BY ALL
ORDER BY n DESC`,
  },
  {
    title: 'The range of each counter',
    needs: 'counter',
    sql: `SELECT name, min(value) AS least, max(value) AS most,
  arg_max(ts, value) AS ts
FROM counter
GROUP BY track_id, name
ORDER BY name`,
  },
  {
    title: 'Functions with all that they call',
    needs: 'stack',
    sql: `SELECT s.measure, f.function, sum(s.value) AS total
FROM sample s
JOIN (SELECT DISTINCT id, function FROM stack) f
  ON f.id = s.stack_id
GROUP BY ALL
ORDER BY s.measure, total DESC`,
  },
  {
    title: 'The biggest objects of a type',
    needs: 'object',
    sql: `SELECT heap, id, type, shallow, retained
FROM object
WHERE type LIKE '%Map%' AND heap = ${LAST_HEAP}
ORDER BY retained DESC
LIMIT 1000`,
  },
  {
    title: 'Objects by the value of a field',
    needs: 'field',
    sql: `SELECT o.type, f.name, f.text, count(*) AS n,
  sum(o.shallow) AS shallow_bytes
FROM object o
JOIN field f ON f.object_id = o.id AND f.heap = o.heap
WHERE f.text IS NOT NULL AND f.number IS NULL
  AND o.heap = ${LAST_HEAP}
  -- AND o.type = 'com.acme.Order' AND f.name = 'state'
GROUP BY ALL
ORDER BY n DESC`,
  },
  {
    title: 'Strings that match a pattern',
    needs: 'object',
    sql: `SELECT heap, id, text, retained
FROM object
WHERE type ILIKE '%string%'
  AND regexp_matches(text, '^https?://')
  AND heap = ${LAST_HEAP}
ORDER BY retained DESC`,
  },
  {
    title: 'Empty collections',
    needs: 'field',
    sql: `SELECT o.type, count(*) AS n,
  sum(o.retained) AS retained_bytes
FROM object o
JOIN field f ON f.object_id = o.id AND f.heap = o.heap
WHERE f.name = 'size' AND f.number = 0
  AND o.heap = ${LAST_HEAP}
GROUP BY ALL
ORDER BY retained_bytes DESC`,
  },
  {
    title: 'Big arrays and what retains them',
    needs: 'object',
    sql: `SELECT a.heap, a.id, a.type, a.length, a.shallow,
  d.type AS retainer
FROM object a
LEFT JOIN object d ON d.id = a.dominator_id AND d.heap = a.heap
WHERE a.shallow > 10_000 AND a.heap = ${LAST_HEAP}
ORDER BY a.shallow DESC`,
  },
  {
    title: 'Which fields hold which types',
    needs: 'reference',
    sql: `SELECT a.type AS holder,
  if(r.field LIKE '[%', '[]', r.field) AS field,
  b.type, count(*) AS n
FROM reference r
JOIN object a ON a.id = r.owner_id AND a.heap = r.heap
JOIN object b ON b.id = r.owned_id AND b.heap = r.heap
WHERE r.strength = 'strong' AND r.heap = ${LAST_HEAP}
GROUP BY ALL
ORDER BY n DESC`,
  },
  {
    title: 'Instances of a Java class and its subclasses',
    needs: 'reference',
    sql: `WITH RECURSIVE classes AS (
  SELECT heap, id, type FROM object
  WHERE type = 'class java.util.AbstractMap' AND heap = ${LAST_HEAP}
  UNION
  SELECT o.heap, o.id, o.type FROM classes c
  JOIN reference r ON r.owned_id = c.id AND r.heap = c.heap
  JOIN object o ON o.id = r.owner_id AND o.heap = r.heap
  WHERE r.field = '<super>')
SELECT heap, id, type, retained FROM object
WHERE (heap, 'class ' || type) IN (SELECT heap, type::VARCHAR FROM classes)
ORDER BY retained DESC`,
  },
  {
    title: 'Garbage by type',
    needs: 'object',
    sql: `SELECT type, count(*) AS n, sum(shallow) AS shallow_bytes
FROM object
WHERE NOT reachable AND heap = ${LAST_HEAP}
GROUP BY type
ORDER BY shallow_bytes DESC`,
  },
];

export const startersFor = (tables: TableSchema[]) =>
  STARTERS.filter(({ needs }) => tables.some(({ name, isEmpty }) => name === needs && !isEmpty));
