people = LOAD '$in/people.tsv' AS (id:int, name:chararray, age:int, city:chararray, score:double);
totals = FOREACH (GROUP people ALL) GENERATE SUM(people.score) AS score, COUNT(people) AS n;
result = FOREACH people GENERATE name, score / totals.score, totals.$1;
lima = FILTER people BY city == 'Lima';
younger = FILTER people BY age < lima.age;
STORE result INTO '$out/result';
STORE younger INTO '$out/younger';
