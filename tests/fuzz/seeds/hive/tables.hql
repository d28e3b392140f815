-- Tables and settings.
SET hive.exec.dynamic.partition.mode=nonstrict;
SET hivevar:day=2024-01-01;
USE ${db};
ADD JAR /lib/a.jar;
CREATE TEMPORARY FUNCTION f AS 'org.example.F';
CREATE EXTERNAL TABLE IF NOT EXISTS t (id bigint COMMENT 'key', m map<string,array<int>>, s struct<a:decimal(9,2)>)
PARTITIONED BY (day string) ROW FORMAT DELIMITED FIELDS TERMINATED BY '\t' STORED AS TEXTFILE LOCATION '/t';
DROP TABLE IF EXISTS u;
CREATE TABLE u STORED AS ORC AS SELECT DISTINCT id, f(s.a) AS `b`, m['k'][0] c FROM t WHERE day = '${day}';
FROM u INSERT OVERWRITE TABLE ${out} PARTITION (day = '1', h) SELECT id, c WHERE b > 1
INSERT OVERWRITE DIRECTORY '/d' SELECT b, count(*) GROUP BY b;
INSERT INTO v (a, b) VALUES (1, 'x'), (2, NULL);
