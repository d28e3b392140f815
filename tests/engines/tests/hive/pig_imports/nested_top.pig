orders = LOAD '$in/orders.csv' USING PigStorage(',') AS (id:int, item:chararray, qty:long, price:float, day:chararray);
by_id = GROUP orders BY id;
result = FOREACH by_id {
    sorted = ORDER orders BY qty DESC;
    best = LIMIT sorted 2;
    GENERATE group AS id, FLATTEN(best.(item, qty)), SUM(best.qty);
}
topped = FOREACH by_id GENERATE FLATTEN(TOP(1, 2, orders));
STORE result INTO '$out/result';
STORE topped INTO '$out/topped';
