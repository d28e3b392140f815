people = LOAD '$in/people.tsv' AS (id:int, name:chararray, age:int, city:chararray, score:double);
known = FOREACH people GENERATE city, (chararray)(age / 30) AS band, score;
cubed = CUBE known BY CUBE(city, band);
result = FOREACH cubed GENERATE FLATTEN(group), COUNT_STAR(cube), SUM(cube.score);
rolled = FOREACH (CUBE known BY ROLLUP(city, band)) GENERATE group, MAX(cube.score);
STORE result INTO '$out/result';
STORE rolled INTO '$out/rolled';
