//! Texts at the edges of what Hive and Java read, and the expressions to try them in.

/// Each `@` takes each of the texts.
type Trial = (&'static [&'static str], &'static [&'static str]);

#[rustfmt::skip]
const TRIALS: &[Trial] = &[
    (&["CAST(@ AS int)", "CAST(@ AS tinyint)", "CAST(@ AS bigint)", "CAST(CAST(@ AS double) AS string)", "CAST(CAST(@ AS float) AS string)",
       "CAST(@ AS decimal(6,2))", "CAST(@ AS decimal(38,10))", "CAST(@ AS boolean)", "@ + 1", "CAST(CAST(@ AS double) AS decimal(30,8))"],
     &["+5", "-.5", ".", "5.", "1e2", "1E-3", "1e", "1.5f", "2d", "NaN", "-Infinity", "inf", "\t7\n", "- 1", "1,5", "007", "128", "2147483648",
       "9223372036854775808", "1.005", "9999.995", "2e23", "1e400", "4.9e-324", "1e-99", "1e100", "-0", "OFF", "no ", "１", "1.2.3", "+", "-.", "16777217",
       "0.00000000005000000000000000000000000000000001", "123456789012345678901234567890123456789.5"]),
    (&["CAST(@ AS date)", "CAST(@ AS timestamp)", "to_date(@)", "year(@)", "hour(@)", "weekofyear(@)", "datediff(@, '2020-01-01')", "last_day(@)",
       "unix_timestamp(@)", "date_add(@, 1)", "add_months(@, 1)", "date_format(@, 'yyyy-MM-dd HH:mm:ss.SSS')", "@ = DATE '2020-01-02'",
       "to_utc_timestamp(@, 'America/New_York')", "from_utc_timestamp(@, 'Europe/Berlin')", "trunc(@, 'Q')", "months_between(@, '2019-12-31 06:00:00')"],
     &["2020-01-02T03:04:05", "2020-01-02T03:04", "2020-01-02 03:04", "2020-01-02T03:04:05Z", "2020-01-02 03:04:05Z", "2020-01-02 03:04:05 UTC",
       "2020-01-02 03:04:05+08:00", "2020-01-02 03:04:05.5 Asia/Tokyo", "2020-1-2 3:4:5", " 2020-01-02 ", "2020-01-02x", "2020-01-022", "20-1-2",
       "2020/01/02", "20200102", "2020-01-02 24:00:00", "2020-01-02 03:04:05.1234567891", "2020-01-02 03:04:05.", "2021-03-14 02:30:00",
       "2021-11-07 01:30:00", "1582-10-10 00:00:00", "0001-01-02 00:00:00", "2020-02-30 03:04:05", "2020-01-02 03:04:05 x", "2020-01-02  03:04:05",
       "2020-01-02 03:04:05", "2020-1-2T3:4:5", "2020-01-02T03:04:05.25", "2020-01-02 03:04:60", "2020-01-02 03:04:05.5+8"]),
    (&["unix_timestamp(@, 'yyyy-MM-dd')", "unix_timestamp(@, 'y-M-d')", "unix_timestamp(@, 'yyyyMMdd')", "unix_timestamp(@, 'yyyy-MM')",
       "unix_timestamp(@, 'yyyy-MM-dd HH')", "unix_timestamp(@, 'yyyy-MM-dd hh:mm')", "unix_timestamp(@, 'yyyy-MM-dd HH:mm')", "unix_timestamp(@, 'yy-DDD')",
       "unix_timestamp(@, 'EEE, d MMM yyyy h:mm a')", r#"unix_timestamp(@, "yyyy-MM-dd'T'HH:mm:ss.SSSXXX")"#, "unix_timestamp(@, 'dd/MMM/yyyy:HH:mm:ss Z')"],
     &["2023-02-30", "2023-02-32", "2023-2-3", "20230203", "202302031", "2023-02", "2023-02-03 24", "2023-02-03 05", "2023-02-03 05:06", "2023-02-03 13:06",
       "2023-02-03 00:06", "2023-02-03 24:00", "23-034", "fri, 3 FEB 2023 12:06 am", "Sat, 3 Feb 2023 1:06 PM", "Fri, 3 Feb 2023 1:06 PM", "2023-02-03 ",
       "2023-02-03T04:05:06.789Z", "2023-02-03T04:05:06.789-03:30", "03/Feb/2023:04:05:06 +0100", "2023-00-01", "2023-01-00"]),
    (&["date_format(t, 'y yy yyyy YYYY w ww M MM MMM MMMM MMMMM L Q QQQ d dd D DDD')", "date_format(t, 'E EEEE e ee c G a H k K h hh m s S SSSSSS')",
       "date_format(d, 'YYYY-ww u X XXX x xx Z')", r#"date_format(t, "'at' h 'o''clock' ''")"#, "add_months(t, 13, 'yy MMM dd hh:mm:ss.SSS a EEE')",
       "t + INTERVAL '-1-2' YEAR TO MONTH", "t - INTERVAL '1 2:3:4.5' DAY TO SECOND", "d + INTERVAL '1.25' SECOND", "day(t - TIMESTAMP '2000-01-01 00:00:00')",
       "from_utc_timestamp(t, 'PST')", "to_utc_timestamp(t, 'GMT+8')", "to_utc_timestamp(t, '+08:00')", "from_utc_timestamp(t, 'EST')", "to_utc_timestamp(t, 'UTC+8')",
       "s NOT LIKE ANY ('a%', '%c')", "s NOT LIKE ALL ('a%', '%c')", "s LIKE ALL ('a%', '%c')", "i NOT IN (1, NULL)", "i NOT BETWEEN 1 AND 3", "f = 0.1", "f IN (0.1, 7)",
       "d = '2020-02-29 10:00:00'", "t > '2021-01-01'", "d IN ('2020-02-29', '2021-01-01')", "d < t", "r = r",
       "floor(w) + x", "floor(w) < x", "coalesce(floor(w), x)", "mod(floor(w), 7e0)", "greatest(floor(w), x)", "1.0 / 3", "m * (1.0 / 4)", "CAST(q * q AS double)",
       "CAST(q * q * 1.0 AS string)", "w * w", "w / k", "w % m", "round(w, 20)", "CAST(w AS float)", "pmod(y, -3Y)", "pmod(m, 0.7)", "width_bucket(x, 10, -5, 7)",
       "substr(m, 1)", "hex(m)", "md5(m)", "reverse(k)", "nullif(m, 1.504)", "nullif(x, 1.5)", "concat_ws('-', g, s)", "trunc(x, 1)", "round(x / 3, 2)", "round(f, 1)",
       "printf('%5d|%-5s|%05d|%,d|%+d|%x|%b|%%|%2$S', i, s, i, l, i, j, b)", "printf('%.2f|%10.3f|%e|%,.0f|%08.1f|%s|%.3s', x, m, x, x, f, m, t)"],
     &[""]),
    // What plain Hive gets wrong or fails on.
    (&["CAST(1.0 / 3 AS string)", "1.0 / 3 * m", "CAST(1.0 / -4 AS string)", "CAST(m / (1 + 2) AS string)", "CAST(w * (1 + 2) AS string)", "d + i", "d - i",
       "b = 'true'", "b > 'FALSE'", "b IN ('true')", "CASE b WHEN 'true' THEN 1 END", "s = n", "n < c", "n IN ('abc', 'a')", "v IS NOT TRUE", "octet_length(n)",
       "r = struct(1, 'a')", "r IN (struct(1, 'a'), struct(3, 'c'))", "struct(l, s) = struct(5, 'abc')", "struct(i, s) <> struct(1, NULL)",
       "i NOT IN (0.5)", "i NOT IN (0.5D)", "y NOT IN (300)", "b IN (0.5, 0.5)", "v NOT IN ('too long', 'longer yet')", "CASE y WHEN 0.5 THEN 1 END",
       "CASE d WHEN '2020-02-29 10:00:00' THEN 1 END", "d >= '2020-02-29 10:00:00'", "d < TIMESTAMP '2020-02-29 10:00:00'", "t > concat('2021', '-01-01')",
       "p[s]", "array_remove(a, 2)", "array_remove(g, s)", "array_union(a, array(2))", "array_intersect(a, array(i))", "array_except(g, array(s))", "array_min(a)", "array_max(g)"],
     &[""]),
    // As text, so that the last digit counts.
    (&["CAST(sin(@) AS string)", "CAST(cos(@) AS string)", "CAST(tan(@) AS string)", "CAST(ln(@) AS string)", "CAST(log10(@) AS string)", "CAST(cbrt(@ + 0) AS string)",
       "CAST(sinh(@) AS string)", "CAST(cosh(@) AS string)", "CAST(tanh(@) AS string)", "CAST(exp(@) AS string)", "CAST(power(@, 0.3) AS string)"],
     &["64", "-2.5", "3.125", "0.9253486497689993", "552.7", "283.16658287189193", "-0.4958654821347632", "607.4855530474388"]),
    (&[r"regexp_replace(@, '\\w+', '<$0>')", r"regexp_replace(@, '\\b', '|')", "regexp_replace(@, '$', '!')", "regexp_replace(@, '(?m)^|$', '!')", "regexp_replace(@, 'a*', '-')",
       "regexp_replace(@, '.', '-')", "regexp_replace(@, '(?i)[é-ëa-b]|k', '-')", "regexp_replace(@, '(?iu)É', '-')", r"regexp_replace(@, '[\\w&&[^b]]', '-')",
       r"regexp_replace(@, '[]a\\-^&~]', '-')", r"regexp_replace(@, '\\Qa.\\E|\\p{Punct}|\\p{IsHan}', '\\$')", r"regexp_replace(@, '\\G[ab]?', '<$0>')",
       r"regexp_replace(@, '(?<x>a)\\k<x>|(b)', '$2$10')", r"regexp_replace(@, '(?<=a|bc)\\s|\\d{1,2}+', '_')", r"regexp_extract(@, '(x)?(a+?)', 1)", r"split(@, '')",
       r"split(@, '\\s*')", "split(@, '(?=a)')", "split(@, ',')", "str_to_map(@)", r"@ RLIKE '^\\S+$'", r"@ LIKE '%a_\\%'", r"@ LIKE '_\\b%'", "initcap(@)", "upper(@)", "lower(@)",
       "soundex(@)", "substring_index(@, 'aa', -1)", "substring_index(@, 'aa', 2)", "hex(unbase64(@))", "locate('a', @, 3)", "hex(encode(@, 'UTF-16'))", "trim(@, 'a ')"],
     &["", "aaa bc 123", "a.b,,c,,", "É é K ſ ß İ", "a\nb\r\n", "b\r", "a:1,a:2,b,:", ",", "北京 a_b", "]^&~-", "Ashcraft", "Tymczak", "PfHister", "ab%", r"a\b", "ΟΔΟΣ x"]),
    (&["instr(@, '')", "instr(@, 'x')", "locate('', @)", "locate('x', @, 2)", "lpad(@, 2, '😀')", "rpad(@, 5, 'é')", "substr(@, 2, 1)", "substr(@, -2)", "levenshtein(@, 'x')",
       "replace(@, '', '-')", "translate(@, '😀xx', 'ab')", "find_in_set(@, ',x,')", "ltrim(@, '😀')", "CAST(@ AS varchar(2))", "CAST(@ AS char(2)) || '|'", "quote(@)",
       "ascii(@)", "hash(@)", "@ LIKE '_x'", "@ < '～'", "sort_array(array(@, '～', NULL))", "mask_show_last_n(@, 1, 'U', 'l', 'D', '#')", "initcap(@)", "length(@)"],
     &["", "x", "😀x", "a😀x", "é'x", " x ", "xx", "ǆ-b 1Z"]),
    (&["abs(@)", "-@", "sign(@)", "round(@, 1)", "floor(@)", "ceil(@)", "sqrt(@)", "ln(@)", "exp(@)", "power(@, 0)", "power(1, @)", "pmod(@, 2)", "@ % 2",
       "CAST(CAST(@ AS double) AS bigint)", "CAST(CAST(@ AS double) AS tinyint)", "CAST(CAST(@ AS double) AS boolean)", "CAST(@ AS double) > 1", "CAST(@ AS double) = 0",
       "greatest(CAST(@ AS double), 0)", "hash(CAST(@ AS double))", "chr(CAST(@ AS double))", "CAST(-CAST(@ AS float) AS string)"],
     &["NaN", "Infinity", "-Infinity", "-0.0", "-0.04", "1e19", "-1e10", "321.5"]),
    (&["get_json_object(@, '$')", "get_json_object(@, '$.a')", "get_json_object(@, '$.a.b')", "get_json_object(@, '$.a[*]')", "get_json_object(@, '$.a[1][0]')",
       "get_json_object(@, '$[0]')", "get_json_object(@, '$.[*].a')", "get_json_object(@, '$.a b')", "get_json_object(@, '$.a[*].b')", "get_json_object(@, '$.')"],
     &[r#"{"a":1.50}"#, r#"{"a":1e2} x"#, r#"{"a":-0}"#, r#"{"a":12345678901234567890123}"#, r#"{"a":"\u00e9\ud83d\ude00\q\/\u0001"}"#, r#"{"a":1,"z":2,"a":null}"#,
       r#"{"a":[{"b":1},{"b":[2,3]},4]}"#, r#"{"a":[[1],[true,2]]}"#, r#"[{"a":1},{"a":"x"}]"#, r#"{"a":01}"#, r#"{"a":1,}"#, r#"{ "a b" : { "c" : [ ] } }"#, "7", "",
       "{\"a\":{\"b\":\"\t\"}}", r#"{"a":[5]}"#, r#"{"a":1e999}"#, "{'a':1}", r#"{"a":[]}"#, "null"]),
    (&["parse_url(@, 'HOST')", "parse_url(@, 'PATH')", "parse_url(@, 'QUERY')", "parse_url(@, 'REF')", "parse_url(@, 'FILE')", "parse_url(@, 'AUTHORITY')",
       "parse_url(@, 'USERINFO')", "parse_url(@, 'PROTOCOL')", "parse_url(@, 'QUERY', 'k')"],
     &["HTTP://u:p@Shop.example:80/a/../b?k=1&k=2#r?", "http://shop.example", "http://shop.example?k=", "http://shop.example:x/", "shop.example/a", "s3://b/k",
       "file:///a b", "http:/a/./b", "http://[::1]:8/", " https://é.example/# ", "http://a@b@c/", "ftp:a", "http://", "http://a b/c", "http:////a"]),
    (&["format_number(CAST(@ AS double), 2)", "format_number(CAST(@ AS decimal(30,3)), 2)", "round(CAST(@ AS double), 2)", "bround(CAST(@ AS double), 2)",
       "round(CAST(@ AS double), -1)", "printf('%.2f %.1e', CAST(@ AS double), CAST(@ AS double))", "CAST(round(CAST(@ AS double)) AS string)", "conv(@, 10, -16)"],
     &["0.125", "0.135", "1.005", "-0.001", "1234567.895", "2.5", "-15", "1e22", "0", "999.995", "0.005"]),
];

pub fn expressions() -> Vec<String> {
    let literal = |text: &&str| {
        let escaped = text.replace('\\', r"\\").replace('\'', r"\'").replace('\n', r"\n").replace('\r', r"\r");
        format!("'{}'", escaped.replace('\t', r"\t"))
    };
    // By row, since Hive's optimizer has ways of its own with constants.
    let column = |texts: &[&str]| format!("elt(id + 1, {})", Vec::from_iter(texts.iter().map(literal)).join(", "));
    let trial = |&(forms, texts): &Trial| {
        forms.iter().flat_map(move |form| texts.chunks(8).map(move |texts| form.replace('@', &column(texts))))
    };
    TRIALS.iter().flat_map(trial).collect()
}
