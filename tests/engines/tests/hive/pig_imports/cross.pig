people = LOAD '$in/people.tsv' AS (id:int, name:chararray, age:int, city:chararray, score:double);
others = FOREACH people GENERATE id, age;
pairs = CROSS people, others;
result = FILTER pairs BY people::age == others::age AND people::id <= others::id;
STORE result INTO '$out/result';
