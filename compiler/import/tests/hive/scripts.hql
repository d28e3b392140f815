-- # Names that either table may have
SELECT name, sum(amount) AS total FROM orders o JOIN customers c ON customer = c.id
WHERE since < '2021-01-01' OR city = town
GROUP BY name HAVING total > 1;

-- # Conditions stay on their side of an outer join
SELECT o.id, c.name, r.reason FROM orders o LEFT JOIN customers c ON o.customer = c.id AND c.town = 'Oslo'
FULL JOIN refunds r ON r.order_id = o.id WHERE (o.city = 'Rome' OR o.city IS NULL) AND c.name IS NULL;

-- # Commas between tables that no condition ties at first
SELECT c.name, r.part, (o.amount) + 1 FROM refunds r, customers c, orders o
WHERE o.id = r.order_id AND o.customer = c.id AND r.part < 3;

-- # NOT IN, with and without nulls
SELECT id FROM orders WHERE id NOT IN (SELECT order_id FROM refunds)
UNION ALL SELECT -id FROM orders WHERE customer NOT IN (SELECT c.id FROM customers c WHERE c.id > 10);

-- # IN and EXISTS as values
SELECT o.id, o.id IN (SELECT r.order_id FROM refunds r), o.customer NOT IN (SELECT c.id FROM customers c) FROM orders o
WHERE o.id > 4 OR EXISTS (SELECT 1 FROM refunds r WHERE r.order_id = o.id);

-- # EXISTS with an inequality
SELECT a.id FROM orders a WHERE EXISTS (SELECT * FROM orders b WHERE b.customer = a.customer AND b.amount > a.amount)
AND NOT EXISTS (SELECT 1 FROM refunds r WHERE r.order_id = a.id AND r.reason IS NULL);

-- # A count over no rows is 0
SELECT o.id FROM orders o WHERE (SELECT count(*) FROM refunds r WHERE r.order_id = o.id) = 0
AND o.amount > (SELECT DISTINCT x.amount FROM orders x WHERE x.id IN (3, 4)) - 1;

-- # Set operators go from left to right
SELECT city FROM orders UNION SELECT town FROM customers INTERSECT SELECT town FROM customers EXCEPT SELECT 'Lima';

-- # Windows over groups, in order
SELECT city, sum(amount) total, rank() OVER w AS place, sum(count(*)) OVER (w ROWS UNBOUNDED PRECEDING)
FROM orders GROUP BY city WINDOW w AS (ORDER BY sum(amount) DESC) ORDER BY place LIMIT 3;

-- # A sort by what is not selected, in order
SELECT -id AS id, city FROM orders o ORDER BY o.amount DESC, id LIMIT 5;

-- # QUALIFY
SELECT id, row_number() OVER (PARTITION BY customer ORDER BY id DESC) AS latest FROM orders QUALIFY latest = 1;

-- # Grouping sets
SELECT city, customer, grouping__id, count(*)
FROM orders GROUP BY city, customer GROUPING SETS ((city, customer), city, ());

-- # Lateral views
SELECT o.id, t.tags, p.pos, j.a, j.b FROM orders o LATERAL VIEW OUTER explode(tags) t AS tags
LATERAL VIEW posexplode(split(detail, ',')) p AS pos, piece LATERAL VIEW json_tuple(detail, 'a', 'b') j AS a, b;

-- # A function that gives rows, in place of the columns
SELECT tag, count(*) FROM (SELECT explode(tags) AS tag FROM orders) t GROUP BY tag;

-- # Whole rows
DROP TABLE IF EXISTS copied;
CREATE TABLE copied STORED AS ORC AS SELECT DISTINCT * FROM refunds WHERE part = 1;
INSERT INTO copied SELECT r.* FROM refunds r JOIN orders o ON o.id = r.order_id WHERE amount > 6;
SELECT *, part + 1 AS next FROM copied;

-- # A table outlives its source
DROP TABLE IF EXISTS first;
CREATE TABLE first AS SELECT id, upper(city) FROM orders;
CREATE TEMPORARY TABLE second AS SELECT `_c1` AS city, count(*) AS n FROM first GROUP BY `_c1`;
DROP TABLE first;
SELECT * FROM second WHERE n > 1;

-- # Partitions, by position and with Hive's casts
SET hivevar:month=07;
SET hivevar:where=city IS NOT NULL;
DROP TABLE IF EXISTS monthly;
CREATE TABLE monthly (whole INT, label STRING) PARTITIONED BY (month STRING, place STRING);
FROM orders
INSERT OVERWRITE TABLE monthly PARTITION (month = ${hivevar:month}, place) SELECT amount, id, city WHERE ${where}
INSERT INTO TABLE monthly PARTITION (month = '${month}', place = 'none') SELECT count(*), 'it\'s' WHERE city IS NULL;
INSERT INTO monthly PARTITION (month = '1', place = 'x') (label) VALUES ('a'), ('b');
SELECT * FROM monthly;

-- # A view
DROP VIEW IF EXISTS spent;
CREATE VIEW spent AS WITH large AS (SELECT * FROM orders WHERE amount > 2) SELECT customer, max(amount) AS most
FROM large GROUP BY customer;
SELECT name, most FROM spent JOIN customers ON customer = id;

-- # Stars over joins
WITH wide AS (SELECT o.*, r.* FROM orders o JOIN refunds r ON r.order_id = o.id)
SELECT w.id, w.reason, c.name FROM (SELECT customer AS id, reason FROM wide) w LEFT JOIN customers c ON c.id = w.id;

-- # Files under a table, and a folder
INSERT OVERWRITE DIRECTORY '${root}/towns' ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' SELECT id, town, since
FROM customers;
DROP TABLE IF EXISTS towns;
CREATE EXTERNAL TABLE towns (id INT, town INT, since STRING) ROW FORMAT DELIMITED FIELDS TERMINATED BY ','
LOCATION '${root}/towns';
SELECT id, town, from_unixtime(id), since FROM towns;
