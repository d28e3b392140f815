ints = LOAD '$in/odd.txt' USING PigStorage('|') AS (id:int, value:int);
longs = LOAD '$in/odd.txt' USING PigStorage('|') AS (id:chararray, value:long, more:chararray);
doubles = LOAD '$in/odd.txt' USING PigStorage('|') AS (id:float, value:double);
truths = LOAD '$in/odd.txt' USING PigStorage('|') AS (id, value:boolean);
STORE ints INTO '$out/ints';
STORE longs INTO '$out/longs';
STORE doubles INTO '$out/doubles';
STORE truths INTO '$out/truths';
