people = LOAD '$in/people.tsv' AS (id:int, name:chararray, age:int, city:chararray, score:double);
result = FOREACH people GENERATE id, (age > 30 ? 'old' : 'young'), (age IS NULL ? -1 : age), (age < 30 ? age : score),
    (CASE WHEN age > 40 THEN 'a' WHEN score > 1 THEN 'b' ELSE 'c' END), (CASE city WHEN 'Oslo' THEN 1 WHEN 'Rome' THEN 2 END),
    (name MATCHES '.e.*' ? true : false), (chararray)(age == 34 ? true : false);
STORE result INTO '$out/result';
