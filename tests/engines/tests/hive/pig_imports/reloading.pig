people = LOAD '$in/people.tsv' AS (id:int, name:chararray, age:int, city:chararray, score:double);
rmf $out/adults;
adults = FILTER people BY age >= 18;
ASSERT adults BY age IS NULL OR age < 100, 'too old';
STORE adults INTO '$out/adults' USING PigStorage(',');
again = LOAD '$out/adults' USING PigStorage(',') AS (id:long, name);
result = FOREACH again GENERATE id + 1, name;
STORE result INTO '$out/result';
