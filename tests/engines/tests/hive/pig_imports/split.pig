people = LOAD '$in/people.tsv' AS (id:int, name:chararray, age:int, city:chararray, score:double);
SPLIT people INTO old IF age > 30, roman IF city == 'Rome', rest OTHERWISE;
SPLIT people INTO high IF score > 2, others OTHERWISE ALL;
STORE old INTO '$out/old';
STORE roman INTO '$out/roman';
STORE rest INTO '$out/rest';
STORE high INTO '$out/high';
STORE others INTO '$out/others';
