lines = LOAD '$in/lines.txt' USING TextLoader() AS (line:chararray);
parts = FOREACH lines GENERATE FLATTEN(STRSPLIT(line, ';')) AS (a:chararray, b:chararray, c:chararray);
result = FOREACH parts GENERATE a, b, (a IS NULL ? 1 : 0), (c IS NULL ? 1 : 0);
heads = FOREACH lines GENERATE STRSPLIT(line, ' ', 2).$0, STRSPLIT(line, ' ', 2).$1, STRSPLIT(line, ';', -1).$2;
pairs = FOREACH lines GENERATE FLATTEN(REGEX_EXTRACT_ALL(line, '(\\w+)=(\\w+).*')) AS (key:chararray, value:chararray);
STORE result INTO '$out/result';
STORE heads INTO '$out/heads';
STORE pairs INTO '$out/pairs';
