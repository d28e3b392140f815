people = LOAD '$in/people.tsv' AS (id:int, name:chararray, age:int, city:chararray, score:double);
result = FOREACH people GENERATE ROUND(score), ROUND((float)score), FLOOR(score), CEIL(score / -10), ABS(score),
    SQRT(score), ROUND_TO(score, 1), ROUND_TO(score, 1, 4), LOG10((double)age * 0), EXP(0.0 * age);
STORE result INTO '$out/result';
