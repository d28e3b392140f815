people = LOAD '$in/people.tsv' AS (id:int, name:chararray, age:int, city:chararray, score:double);
upper = STREAM people THROUGH `tr a-z A-Z` AS (id:int, name:chararray);
STORE upper INTO '$out/upper';
again = LOAD '$out/upper' AS (id:int, name:chararray);
result = JOIN again BY id, people BY id;
STORE result INTO '$out/result';
