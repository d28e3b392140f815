raw = LOAD '$in/orders.csv' USING PigStorage(',') AS (id, item, qty, price);
result = FILTER raw BY qty > 2 AND price > '1' OR id < qty;
by_text_sorted = ORDER raw BY price DESC, qty;
groups = GROUP raw BY id;
totals = FOREACH groups GENERATE group, SUM(raw.qty), MAX(raw.price), AVG(raw.qty), COUNT(raw);
STORE result INTO '$out/result';
STORE by_text_sorted INTO '$out/by_text_sorted';
STORE totals INTO '$out/totals';
