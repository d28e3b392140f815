people = LOAD '$in/people.tsv' AS (id:int, name:chararray, age:int, city:chararray, score:double);
pairs = GROUP people BY (city, age / 10);
flat = FOREACH pairs GENERATE FLATTEN(group) AS (city, decade), COUNT(people);
whole = FOREACH pairs GENERATE group, group.city, group.$1, SUM(people.score);
STORE whole INTO '$out/commas' USING PigStorage(',');
STORE flat INTO '$out/flat';
STORE whole INTO '$out/whole';
