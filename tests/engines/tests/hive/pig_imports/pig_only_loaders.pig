people = LOAD '$in/people.tsv' AS (id:int, name:chararray, age:int, city:chararray, score:double);
STORE people INTO '$out/json' USING JsonStorage();
exec;
loaded = LOAD '$out/json' USING JsonLoader();
result = FOREACH (FILTER loaded BY age > 20) GENERATE name, age / 4, score / 2;
again = LOAD '$out/json' USING JsonLoader();
first = FOREACH (GROUP again BY city) {
    sorted = ORDER again BY score DESC;
    best = LIMIT sorted 1;
    GENERATE FLATTEN(best);
};
both = JOIN people BY id, result BY $1;
named = FOREACH both GENERATE people::name, city;
STORE named INTO '$out/named' USING JsonStorage();
STORE result INTO '$out/result';
STORE first INTO '$out/first';
