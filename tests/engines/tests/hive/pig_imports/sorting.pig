people = LOAD '$in/people.tsv' AS (id:int, name:chararray, age:int, city:chararray, score:double);
up_sorted = ORDER people BY age, id DESC;
down_sorted = ORDER people BY score DESC;
first_sorted = FOREACH (LIMIT up_sorted 3) GENERATE name, id;
STORE up_sorted INTO '$out/up_sorted';
STORE down_sorted INTO '$out/down_sorted';
STORE first_sorted INTO '$out/first_sorted';
