CREATE TABLE orders (id INT, customer INT, amount DECIMAL(8,2), city STRING, tags ARRAY<STRING>, detail STRING);
CREATE TABLE customers (id INT, name STRING, town STRING, since DATE);
CREATE TABLE refunds (order_id INT, part INT, reason STRING);

INSERT INTO orders
SELECT id, customer, amount, city, split(tags, ' '), detail FROM (
  SELECT stack(7,
    1, 10, '5.50', 'Oslo', 'new gift', '{"a": 1, "b": "x"}',
    2, 10, '20.00', 'Oslo', 'new', '{"a": 2}',
    3, 11, '7.25', 'Rome', CAST(NULL AS STRING), 'broken',
    4, 12, '7.25', CAST(NULL AS STRING), 'old old', '{"b": "y"}',
    5, CAST(NULL AS INT), '1.00', 'Rome', 'gift', '{}',
    6, 99, '3.00', 'Lima', 'old', '{"a": 6}',
    7, 11, '9.75', 'Rome', 'new', '{"a": 7}'
  ) AS (id, customer, amount, city, tags, detail)
) listed;
INSERT INTO customers VALUES
  (10, 'Ann', 'Oslo', '2020-01-31'), (11, 'Bo', 'Lima', '2021-06-01'), (12, 'Cy', NULL, NULL),
(13, 'Di', 'Oslo', '2020-01-31');
INSERT INTO refunds VALUES (1, 1, 'late'), (1, 2, 'late'), (3, 1, NULL), (NULL, 1, 'lost');
