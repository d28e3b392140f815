orders = LOAD '$in/orders.csv' USING PigStorage(',') AS (id:int, item:chararray, qty:long, price:float, day:chararray);
by_id = GROUP orders BY id;
result = FOREACH by_id {
    teas = FILTER orders BY item == 'tea';
    GENERATE group, FLATTEN(teas.qty), FLATTEN(orders.price);
};
padded = FOREACH by_id {
    teas = FILTER orders BY item == 'tea';
    GENERATE group, FLATTEN((IsEmpty(teas) ? {('none')} : teas.item));
};
STORE result INTO '$out/result';
STORE padded INTO '$out/padded';
