orders = LOAD '$in/orders.csv' USING PigStorage(',') AS (id:int, item:chararray, qty:long, price:float, day:chararray);
by_id = GROUP orders BY id;
result = FOREACH by_id {
    sorted = ORDER orders BY qty;
    GENERATE group, sorted.(item, qty), sorted.price, BagToString(sorted.item, '+');
};
single = GROUP (FILTER orders BY id >= 2 AND id != 5) BY item;
STORE result INTO '$out/result';
STORE single INTO '$out/single';
