SET default_parallel 1;
SET job.name 'Separators in values';
people = LOAD '$in/people.tsv' AS (id:int, name:chararray, age:int, city:chararray);
result = FOREACH people GENERATE id, CONCAT(name, '\t', city);
single = FOREACH people GENERATE CONCAT(name, ',', city);
STORE result INTO '$out/result';
STORE single INTO '$out/single' USING PigStorage(',');
