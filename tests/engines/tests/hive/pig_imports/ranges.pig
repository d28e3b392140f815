people = LOAD '$in/people.tsv' AS (id:int, name:chararray, age:int, city:chararray, score:double);
a = FOREACH people GENERATE name .. city, id;
b = FOREACH people GENERATE .. $1 AS (key, label), $3 .., null AS nothing, 1 AS one:double;
STORE a INTO '$out/a' USING PigStorage(';');
STORE b INTO '$out/b';
