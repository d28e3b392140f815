orders = LOAD '$in/orders.csv' USING PigStorage(',') AS (id:int, item:chararray, qty:long, price:float, day:chararray);
by_id = GROUP orders BY id;
result = FOREACH by_id GENERATE group, COUNT(orders), COUNT_STAR(orders), COUNT(orders.item), SUM(orders.qty),
    SUM(orders.price), AVG(orders.qty), MIN(orders.item), MAX(orders.price), SUM(orders.qty) / COUNT_STAR(orders);
STORE result INTO '$out/result';
