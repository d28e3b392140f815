people = LOAD '$in/people.tsv' AS (id:int, name:chararray, age:int, city:chararray, score:double);
ranked = RANK people BY age DESC;
close = RANK people BY city, age DENSE;
numbered = RANK (ORDER people BY score);
result = FOREACH ranked GENERATE rank_people * 2, name;
STORE result INTO '$out/result';
STORE close INTO '$out/close';
STORE numbered INTO '$out/numbered';
