people = LOAD '$in/people.tsv' AS (id:int, name:chararray, age:int, city:chararray, score:double);
orders = LOAD '$in/orders.csv' USING PigStorage(',') AS (id:int, item:chararray, qty:long, price:float, day:chararray);
raw = LOAD '$in/orders.csv' USING PigStorage(',') AS (id, item, qty, price);
result = JOIN people BY id, orders BY id, raw BY id;
two_keys = JOIN orders BY (id, item) RIGHT, raw BY (id, item);
picked = FOREACH two_keys GENERATE raw::id, orders::qty + raw::qty, day;
STORE result INTO '$out/result';
STORE picked INTO '$out/picked';
