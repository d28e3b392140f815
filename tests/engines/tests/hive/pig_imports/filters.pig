people = LOAD '$in/people.tsv' AS (id:int, name:chararray, age:int, city:chararray, score:double);
a = FILTER people BY NOT (age > 30) OR city == 'Lima';
b = FILTER people BY name MATCHES 'e|Ann|D.*' AND score IS NOT NULL;
c = FILTER people BY NOT id IN (1, 2, 3) AND name neq 'Eve';
STORE a INTO '$out/a';
STORE b INTO '$out/b';
STORE c INTO '$out/c';
