people = LOAD '$in/people.tsv' AS (id:int, name:chararray, age:int, city:chararray, score:double);
result = FOREACH people GENERATE id, FLATTEN(TOKENIZE(name)), COUNT(TOKENIZE(city));
listed = FOREACH people GENERATE id, FLATTEN(TOBAG(name, city)), TOTUPLE(age, score),
    BagToString(TOBAG(name, age), '/');
STORE result INTO '$out/result';
STORE listed INTO '$out/listed';
