people = LOAD '$in/people.tsv' AS (id:int, name:chararray, age:int, city:chararray, score:double);
result = FOREACH people GENERATE SUBSTRING(name, 0, 2), SUBSTRING(name, 1, 3), SUBSTRING(name, 3, 9),
    (SUBSTRING(name, 3, 5) IS NULL ? 1 : 0), (SUBSTRING(name, 4, 5) IS NULL ? 1 : 0), SUBSTRING(name, id - 2, 4),
    INDEXOF(name, 'e'), INDEXOF(name, 'e', 2), LAST_INDEX_OF(name, 'e'), SIZE(name);
STORE result INTO '$out/result';
