%default least 1
%default field 'age'
%declare town 'Rome'
DEFINE top_of(rows, key, n) RETURNS best {
    known = FILTER $rows BY $key > $least;
    sorted = ORDER known BY $key DESC, id;
    $best = LIMIT sorted $n;
};
DEFINE counted(rows) RETURNS n {
    known = GROUP $rows ALL;
    $n = FOREACH known GENERATE COUNT_STAR($rows), '$town';
};
people = LOAD '$in/people.tsv' AS (id:int, name:chararray, age:int, city:chararray, score:double);
known = FILTER people BY id > 2;
sorted = top_of(people, '$field', 3);
best = top_of(people, score, 1);
result = counted(sorted);
STORE sorted INTO '$out/sorted';
STORE best INTO '$out/best';
STORE result INTO '$out/result';
STORE known INTO '$out/known';
