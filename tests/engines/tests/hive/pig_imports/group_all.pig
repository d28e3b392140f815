people = LOAD '$in/people.tsv' AS (id:int, name:chararray, age:int, city:chararray, score:double);
everyone = GROUP people ALL;
totals = FOREACH everyone GENERATE group, COUNT(people), AVG(people.age), MAX(people.name);
nobody = FILTER people BY age > 100;
none = FOREACH (GROUP nobody ALL) GENERATE COUNT(nobody);
STORE totals INTO '$out/totals';
STORE none INTO '$out/none';
