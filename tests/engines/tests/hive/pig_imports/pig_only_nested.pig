nested = LOAD '$in/nested.tsv'
    AS (name:chararray, items:bag{t:(item:chararray, n:int)}, spot:(x:int, side:chararray), traits:map[]);
items = FOREACH nested GENERATE name, FLATTEN(items), spot.side, traits#'size' + 1, (int)traits#'size' / 2;
spots = FOREACH nested GENERATE name, COUNT(items), SUM(items.n), spot.x, traits#'tint';
by_tint = FOREACH (GROUP nested BY traits#'tint') GENERATE group, COUNT(nested);
STORE nested INTO '$out/nested';
STORE items INTO '$out/items';
STORE spots INTO '$out/spots';
STORE by_tint INTO '$out/by_tint';
