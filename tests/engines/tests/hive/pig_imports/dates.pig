orders = LOAD '$in/orders.csv' USING PigStorage(',') AS (id:int, item:chararray, qty:long, price:float, day:chararray);
days = FOREACH orders GENERATE item, ToDate(day, 'yyyy-MM-dd') AS day;
recent = FILTER days BY day > ToDate('2023/12/31', 'yyyy/MM/dd');
result = FOREACH recent GENERATE item, GetYear(day), GetMonth(day), GetDay(day), ToString(day, 'dd.MM.yyyy');
STORE result INTO '$out/result';
