people = LOAD '$in/people.tsv' AS (id:int, name:chararray, age:int, city:chararray, score:double);
orders = LOAD '$in/orders.csv' USING PigStorage(',') AS (id:int, item:chararray, qty:long, price:float, day:chararray);
both = JOIN people BY id, orders BY id;
lefts = JOIN people BY id LEFT OUTER, orders BY id USING 'replicated';
fulls = JOIN people BY id FULL, orders BY id;
result = FOREACH fulls GENERATE people::id, orders::id, name, $6, (qty IS NULL ? 0L : qty) * score;
STORE both INTO '$out/both';
STORE lefts INTO '$out/lefts';
STORE result INTO '$out/result';
