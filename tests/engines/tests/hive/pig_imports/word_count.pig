lines = LOAD '$in/lines.txt' USING TextLoader() AS (line:chararray);
words = FOREACH lines GENERATE FLATTEN(TOKENIZE(line)) AS word;
counts = FOREACH (GROUP words BY word) GENERATE group AS word, COUNT(words) AS n;
counts_sorted = ORDER counts BY n DESC, word;
sizes = FOREACH lines GENERATE SIZE(line), SIZE(TOKENIZE(line, ' ;'));
STORE counts_sorted INTO '$out/counts_sorted';
STORE sizes INTO '$out/sizes';
