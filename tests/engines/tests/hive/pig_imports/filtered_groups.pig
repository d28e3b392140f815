orders = LOAD '$in/orders.csv' USING PigStorage(',') AS (id:int, item:chararray, qty:long, price:float, day:chararray);
by_id = GROUP orders BY id;
busy = FILTER by_id BY COUNT(orders) > 1 AND SUM(orders.qty) > 7;
result = FOREACH busy GENERATE FLATTEN(orders), SIZE(orders);
items = FOREACH by_id {
    different = DISTINCT orders.item;
    GENERATE group, FLATTEN(different), COUNT_STAR(different);
};
STORE result INTO '$out/result';
STORE items INTO '$out/items';
