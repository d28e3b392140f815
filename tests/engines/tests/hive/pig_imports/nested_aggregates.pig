orders = LOAD '$in/orders.csv' USING PigStorage(',') AS (id:int, item:chararray, qty:long, price:float, day:chararray);
by_id = GROUP orders BY id;
result = FOREACH by_id {
    items = DISTINCT orders.item;
    large = FILTER orders BY qty > 2;
    cheap = FILTER large BY price < 3;
    amounts = FOREACH orders GENERATE qty * 2 AS twice;
    mean = AVG(large.qty);
    GENERATE group, COUNT(items), COUNT(large), SUM(cheap.qty), MAX(amounts.twice), mean, IsEmpty(cheap);
};
STORE result INTO '$out/result';
