odd = LOAD '$in/odd.txt' USING PigStorage('|') AS (id, value);
bytes = FOREACH odd GENERATE id, (int)value AS a, (long)value AS b, (float)value AS c, (double)value AS d,
    value + 1, value + 0.5, value * id;
texts = FOREACH odd GENERATE id, (chararray)value AS value;
parsed = FOREACH texts GENERATE id, (int)value AS a, (double)value AS b, (float)value AS c, (boolean)value AS d;
STORE bytes INTO '$out/bytes';
STORE parsed INTO '$out/parsed';
