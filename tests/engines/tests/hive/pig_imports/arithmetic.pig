people = LOAD '$in/people.tsv' AS (id:int, name:chararray, age:int, city:chararray, score:double);
result = FOREACH people GENERATE id, age / 4, age % 4, age / id, id / age, -age, age * 100000000, age / 2.0, age / 2L,
    score / age, (float)score / 3, age + 0.1, 0.1 + 0.2, (int)score, (long)score * 2, age - -1, 7 / 2 * 2.0f;
STORE result INTO '$out/result';
