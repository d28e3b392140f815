-- Operators.
%default day '2024-01-01'
REGISTER /lib/a.jar;
DEFINE F org.example.F('x');
SET default_parallel 2;
DEFINE top(rows, n) RETURNS best { o = ORDER $rows BY $0 DESC; $best = LIMIT o $n; };
a = LOAD '/in/$day' USING PigStorage(',') AS (id:long, s:chararray, m:map[], b:bag{t:(x:int)});
b = LOAD '$other';
c = FILTER a BY id % 2 == 0 AND s MATCHES 'a.*' AND m#'k' IS NOT NULL;
d = JOIN c BY id LEFT OUTER, b BY (long) $0 USING 'replicated' PARALLEL 2;
e = FOREACH d GENERATE c::id AS id, (s == '' ? NULL : SUBSTRING(s, 0, 1)) AS s, FLATTEN(c::b), F(*);
g = COGROUP e BY id, a BY id INNER;
h = FOREACH g { f = FILTER e BY x > 1; u = DISTINCT f.s; GENERATE group, COUNT(u), SUM(e.x) / 2; };
SPLIT h INTO i IF $1 > 1, j OTHERWISE;
k = UNION i, j;
l = top(k, 3);
n = RANK a BY id DENSE; p = CROSS n, l; q = SAMPLE p 0.1; r = GROUP q ALL;
rmf /out
STORE l INTO '/out';
DUMP r;
