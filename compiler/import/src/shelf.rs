//! A glance at scripts' words, short of parsing them: which language a text is in, and which other files it needs.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};

use crate::{File, Language};

/// Files that scripts may need, by the tables that they create and by their own names.
pub struct Shelf<'a> {
    files: Vec<File<'a>>,
    by_table: HashMap<String, Vec<usize>>,
    by_name: HashMap<&'a str, Vec<usize>>,
}

impl<'a> Shelf<'a> {
    pub fn new(files: Vec<File<'a>>) -> Self {
        let mut shelf = Self { files, by_table: HashMap::default(), by_name: HashMap::default() };
        for (index, file) in shelf.files.iter().enumerate() {
            shelf.by_name.entry(last_segment(file.name)).or_default().push(index);
            created_tables(file.text)
                .into_iter()
                .for_each(|table| shelf.by_table.entry(table).or_default().push(index));
        }
        shelf
    }

    /// The files that create a table which `script` names, or that it imports, even through others.
    /// Where several would do, it is the one whose path is nearest the script's.
    pub fn needed_by(&self, script: File) -> Vec<File<'a>> {
        let nearest = |among: &Vec<usize>| {
            let shared = |name: &str| name.split('/').zip(script.name.split('/')).take_while(|(a, b)| a == b).count();
            let others = among.iter().copied().filter(|&index| self.files[index].name != script.name);
            others.min_by_key(|&index| (Reverse(shared(self.files[index].name)), self.files[index].name.len()))
        };
        let own = created_tables(script.text);
        let named = words(script.text).map(table_name).filter(|table| !own.contains(table));
        let mut needed = Vec::from_iter(named.filter_map(|table| nearest(self.by_table.get(&table)?)));
        let (mut pending, mut seen) = (imports(script.text), HashSet::default());
        while let Some(path) = pending.pop() {
            // Where a parameter is part of the name, the import picks among those that begin alike.
            let start = last_segment(path).split_once('$').map(|(start, _)| start);
            let alike = start.iter().flat_map(|start| self.by_name.iter().filter(move |it| it.0.starts_with(start)));
            let named = alike.map(|(_, files)| files).chain(self.by_name.get(last_segment(path)));
            for index in named.filter_map(nearest).filter(|it| seen.insert(*it)) {
                needed.push(index);
                pending.extend(imports(self.files[index].text));
            }
        }
        needed.sort_unstable();
        needed.dedup();
        needed.into_iter().map(|index| self.files[index]).collect()
    }
}

/// The paths of Pig's `IMPORT 'path'`.
pub fn imports(text: &str) -> Vec<&str> {
    let words = Vec::from_iter(words(text));
    let paths = words.windows(2).filter(|pair| is(pair[0], "import")).map(|pair| pair[1]);
    paths.filter_map(|path| path.strip_prefix('\'')?.strip_suffix('\'')).collect()
}

impl File<'_> {
    /// Whether its name says that it has only DDL or macros.
    pub fn is_only_for_others(&self) -> bool {
        self.name.rsplit_once('.').is_some_and(|(_, ending)| is(ending, "ddl macro"))
    }
}

impl Language {
    /// The language of a text that has no name, unless it is more likely rows or prose.
    pub fn of_text(text: &str) -> Option<Self> {
        let words = Vec::from_iter(words(text).take(100_000));
        let has = |first: &str, second: &str| words.windows(2).any(|pair| is(pair[0], first) && is(pair[1], second));
        let begins = |openings: &str| words.first().is_some_and(|first| is(first, openings));
        let is_pig = has("=", "load foreach filter group cogroup join") && words.contains(&";");
        if is_pig && (words[1] == "=" || begins("% define fs import register rm rmf set sh")) {
            return Some(Self::Pig);
        }
        let has_query = ["select", "from"].iter().all(|wanted| words.iter().any(|word| is(word, wanted)));
        let has_statement =
            has_query || has("insert", "into overwrite") || has("create external temporary drop alter", "table view");
        // As in a header such as `From,Select` or `Create table<tab>Owner`.
        let mut lines = text.trim().lines().map(|line| line.trim_start().matches('\t').count());
        let is_rows = words.get(1) == Some(&",") || lines.next().is_some_and(|it| it > 0 && lines.all(|n| n == it));
        let openings = "( ! add alter analyze create dfs drop from insert load msck select set truncate use with";
        (has_statement && begins(openings) && !is_rows).then_some(Self::Hive)
    }
}

fn created_tables(text: &str) -> HashSet<String> {
    let (mut words, mut tables) = (words(text), HashSet::default());
    while words.any(|word| is(word, "create")) {
        if words.find(|word| !is(word, "external temporary managed transactional")).is_some_and(|it| is(it, "table")) {
            tables.extend(words.find(|word| !is(word, "if not exists")).map(table_name));
        }
    }
    // Such a name is another table in each script.
    tables.retain(|table| !table.is_empty() && !table.contains('$'));
    tables
}

/// Without its database and quotes.
fn table_name(word: &str) -> String {
    word.rsplit('.').next().unwrap_or(word).trim_matches(['`', '\'']).to_lowercase()
}

fn last_segment(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

fn is(word: &str, any_of: &str) -> bool {
    any_of.split(' ').any(|it| it.eq_ignore_ascii_case(word))
}

/// Names with their dots, quoted texts and single signs, without the comments.
fn words(mut text: &str) -> impl Iterator<Item = &str> {
    let is_in_name = |c: char| c.is_alphanumeric() || "_.`${}:".contains(c);
    std::iter::from_fn(move || {
        loop {
            text = text.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
            let Some(end) = [("--", "\n"), ("/*", "*/")].iter().find(|it| text.starts_with(it.0)) else { break };
            text = text.split_once(end.1)?.1;
        }
        let length = match text.chars().next()? {
            quote @ ('\'' | '"') => text[1..].find([quote, '\n']).map_or(text.len(), |end| end + 2),
            first if is_in_name(first) => text.find(|c| !is_in_name(c)).unwrap_or(text.len()),
            sign => sign.len_utf8(),
        };
        let word;
        (word, text) = text.split_at(length);
        Some(word)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_script_is_told_from_rows_and_prose() {
        let texts = [
            ("\u{feff}-- Daily.\r\nSELECT a\r\n\tFROM t", Some(Language::Hive)),
            ("set a=b;\ninsert overwrite table t values (1);", Some(Language::Hive)),
            ("/* x = load */ CREATE EXTERNAL TABLE t (a int)", Some(Language::Hive)),
            ("a = LOAD 'select from';\nSTORE a INTO 'b';", Some(Language::Pig)),
            ("%default day 1\nREGISTER a.jar; a = load '$day';", Some(Language::Pig)),
            ("Create table\tOwner\nyes\tAnn\n", None),
            ("from,select\n1,2\n", None),
            ("query\nselect a from t\n", None),
            ("Select the nodes that you want", None),
            ("= load ;", None),
            ("", None),
        ];
        texts.into_iter().for_each(|(text, language)| assert_eq!(Language::of_text(text), language, "{text}"));
    }

    #[test]
    fn a_script_needs_the_nearest_ddl_of_its_tables_and_all_that_it_imports() {
        let files = [
            ("far/sales.hql", "CREATE TABLE sales (id int)"),
            ("near/ddl/sales.hql", "create external table if not exists ${db}.`Sales` (id bigint)"),
            ("near/unused.hql", "CREATE TABLE unused (id int); CREATE TABLE own (id int)"),
            ("lib/a.macro", "IMPORT 'b.macro';"),
            ("lib/b.macro", "import '../lib/a.macro';"),
        ];
        let files = files.map(|(name, text)| File { name, text });
        let shelf = Shelf::new(files.into());
        let needs = |text| Vec::from_iter(shelf.needed_by(File { name: "near/job", text }).iter().map(|it| it.name));
        assert_eq!(needs("CREATE TABLE own AS SELECT * FROM shop.SALES -- not unused"), [files[1].name]);
        let pig = "IMPORT '$lib/a.macro'; s = LOAD 'shop.sales' USING HCatLoader();";
        assert_eq!(needs(pig), [1, 3, 4].map(|index| files[index].name));
    }
}
