people = LOAD '$in/people.tsv' AS (id:int, name:chararray, age:int, city:chararray, score:double);
result = FOREACH people GENERATE UPPER(name), LOWER(city), UCFIRST(LOWER(name)), TRIM(name), LTRIM(name), RTRIM(name),
    CONCAT(name, '-', city), REPLACE(name, '[aeiou]', ''), REPLACE(name, '.*', ''), REGEX_EXTRACT(name, '(e+) ', 1),
    (REGEX_EXTRACT(name, '(x)?(n)', 1) IS NULL ? 'none' : 'some'), STARTSWITH(name, 'D'), ENDSWITH(city, 'me'),
    CONCAT((chararray)age, (chararray)score), 'it\'s \$5';
STORE result INTO '$out/result';
