//! Files that the engines' own readers get wrong are read as whole lines, and taken apart by expressions.

mod dates;
mod fields;
mod json;
mod lists;
mod numbers;

use ecow::EcoString;

pub use dates::DatePattern;
pub use lists::needs_reader;
pub use numbers::NumberMarks;

use super::build::{choose, concat, first_of, int, null, string, text};
use super::rewriter::{Named, Rewriter, as_column, distinctly_named};
use super::{
    Arrangement, Engine, Expr, FileKind, Format, Kind, Op, OperatorId, Over, Schema, Sorting, Source, Storage, format,
};
use crate::check::unused_name;
use crate::syntax::{Comparison, Operator, Truth};
use crate::text::{joined, one_line, verbatim};
use crate::types::literal;
use crate::{Column, Type, functions};

#[derive(Clone, Debug, Default)]
pub struct Parsing {
    pub numbers: NumberMarks,
    /// By column.
    pub dates: Vec<(usize, DatePattern)>,
    /// Whether a line of only separators is a row, if the Read says.
    pub keeps_blank_rows: Option<bool>,
    /// Whether bad lines are left out, for the Read's other output.
    pub rejects: bool,
    /// Whether this Scan is that output.
    pub gives_rejects: bool,
}

/// The columns of a Read's rejects, before its partition keys.
pub const REJECT_COLUMNS: [&str; 3] = ["file", "line", "problem"];

const NO_LINE_END: &str = "<no end of line 7c1f90d2>";

/// A condition, and what it says of a line.
type Case = (Expr, Expr);

/// What a kind of file makes of a line.
#[derive(Default)]
struct Reading {
    /// One for each column in the files.
    values: Vec<Value>,
    is_blank: Option<Expr>,
    /// After these, the following lines cannot be trusted either.
    breaks: Vec<Case>,
    flaws: Vec<Case>,
    warnings: Vec<Case>,
}

struct Value {
    expr: Expr,
    misfits: Vec<Case>,
}

/// The columns that each step of the way has first.
const LINE: usize = 0;
const FILE: usize = 1;
const POSITION: usize = 2;
const FIRST_KEY: usize = 3;

fn line() -> Expr {
    Expr::column(LINE, &Type::String)
}

/// Words of the compiler's and names of the user's, on one line.
fn words(text_of: impl AsRef<str>) -> Expr {
    text(one_line(text_of.as_ref()))
}

fn misfit(name: &str, spelled: &Expr, wanted: impl std::fmt::Display) -> Expr {
    concat([
        words(format!("Column {name} holds \"")),
        spelled.clone().excerpt(),
        words(format!("\", which does not fit {wanted}")),
    ])
}

impl Parsing {
    /// A column's value, given the text of its field or JSON member, and the conditions under which that does not fit.
    pub fn read(&self, column: usize, spelled: Expr, to: &Type) -> (Expr, Vec<Expr>) {
        let Value { expr, misfits } = json::value(self, column, "", spelled, to);
        (expr, misfits.into_iter().map(|(condition, _)| condition).collect())
    }

    /// The plain value that a column's text spells.
    fn scalar(&self, column: usize, name: &str, spelled: Expr, to: &Type) -> Value {
        let pattern = self.dates.iter().find(|(own, _)| *own == column).map(|(_, pattern)| pattern);
        let plain = match pattern {
            Some(pattern) => pattern.rearranged(spelled.clone(), to),
            None => self.numbers.removed(spelled.clone(), to),
        };
        if literal::pattern(to, true).is_none() && !matches!(to, Type::Char(_) | Type::Varchar(_)) {
            return Value { expr: plain.cast(to), misfits: Vec::new() };
        }
        let wanted = pattern.map_or_else(|| to.to_string(), |pattern| format!("{to} as {}", pattern.source));
        let is_misfit = plain.clone().wrap(Kind::Misfit(to.clone()), &Type::Boolean);
        Value { expr: plain.wrap(Kind::Parse, to), misfits: vec![(is_misfit, misfit(name, &spelled, wanted))] }
    }
}

impl Rewriter<'_> {
    /// The operators that stand for a Scan. Only the columns that are `needed`, in the partitions that are `wanted`, can
    /// fail the run. A Scan that nothing needs is not checked.
    pub fn parse(
        &mut self,
        mut source: Source,
        schema: Schema,
        needed: Option<&[usize]>,
        wanted: Option<&Expr>,
    ) -> OperatorId {
        let (parsing, storage, is_strict) =
            (source.parsing.take().unwrap_or_default(), source.storage.clone(), source.strict);
        let format = &storage.format;
        let (lines, first_position) = self.lines(source, wanted, schema.len());
        let position = Expr::column(POSITION, &self.schema(lines)[POSITION].data_type);
        let header_position = int(u64::from(format.title_rows) + first_position);
        let is_title =
            (format.title_rows > 0).then(|| position.clone().compared(Comparison::Less, header_position.clone()));
        let is_header = format.header.then(|| position.equals(header_position));
        let (texts, mut reading) = match format.kind {
            FileKind::Json => self.json(lines, &storage, &parsing),
            _ => self.fields(lines, &storage, &parsing),
        };

        let keys = || (FIRST_KEY..FIRST_KEY + storage.partitions.len()).map(|key| self.column(texts, key));
        let keys: Vec<Expr> = keys().collect();
        let misfits = reading
            .values
            .iter()
            .enumerate()
            .filter(|(column, _)| parsing.rejects || needed.is_some_and(|all| all.binary_search(column).is_ok()));
        let misfits: Vec<Case> = misfits.flat_map(|(_, value)| value.misfits.clone()).collect();
        let garbled = (self.is_garbled(&storage), words(format::garbled(format)));
        if format.header && storage.width() > 1 {
            // Among columns of text, it may be a row after all.
            let cases = if misfits.is_empty() { &mut reading.warnings } else { &mut reading.flaws };
            cases.push(stray_header(&storage, misfits.is_empty()));
        }
        let mut flaws: Vec<Case> = std::mem::take(&mut reading.flaws).into_iter().chain(misfits).collect();
        let passes = |condition: &Option<Expr>| condition.clone().map(|it| (it, null(&Type::String)));
        let no_rows = [&is_title, &is_header, &reading.is_blank];
        let is_row =
            Expr::connect(Operator::And, no_rows.into_iter().flatten().map(|it| it.clone().negated()).collect());

        if needed.is_some() && !parsing.gives_rejects && (is_strict || !reading.breaks.is_empty()) {
            // An engine may test the partition after this condition.
            let is_unwanted =
                wanted.and_then(|it| on_lines(it, schema.len() - keys.len())).map(|it| it.other_than(Truth::True));
            let mut cases = Vec::from_iter(passes(&is_unwanted));
            cases.extend((is_strict && !parsing.rejects).then(|| garbled.clone()));
            cases.extend(passes(&is_title).into_iter().chain(reading.breaks));
            if is_strict && !parsing.rejects {
                cases.extend(passes(&is_header).into_iter().chain(passes(&reading.is_blank)).chain(flaws.clone()));
            }
            let file = Expr::column(FILE, &Type::String);
            let failure =
                concat([first_of(cases), text(", in "), file.clone(), text(". The line: "), line().excerpt()]);
            let odd_header = is_header.clone().map(|is_header| header_warning(is_header, file, &storage));
            let above_rows = [&is_header, &is_title].into_iter().filter_map(passes);
            let warnings: Vec<Case> = odd_header.into_iter().chain(above_rows).chain(reading.warnings).collect();
            let has_words = is_strict && warnings.iter().any(|(_, words)| !words.is_null());
            self.check(texts, Some(failure), has_words.then(|| first_of(warnings)));
        }

        flaws.insert(0, garbled);
        let problem = first_of(flaws);
        let (condition, exprs) = if parsing.gives_rejects {
            let own = [Expr::column(FILE, &Type::String), line(), problem.clone()];
            (Some(problem.other_than(Truth::Null)), own.into_iter().chain(keys).collect())
        } else {
            let value = |Value { expr, misfits }| match Expr::connect(
                Operator::Or,
                misfits.into_iter().map(|it| it.0).collect(),
            ) {
                Some(is_misfit) if !is_strict => choose(is_misfit.other_than(Truth::True), expr, null(&Type::Void)),
                _ => expr,
            };
            // A query over a bag costs its join even where nothing reads its answer.
            let unless_idle = |(column, expr): (usize, Expr)| match needed {
                Some(all) if expr.has_query() && all.binary_search(&column).is_err() => null(&expr.data_type),
                _ => expr,
            };
            let values = reading.values.into_iter().map(value).enumerate().map(unless_idle);
            (parsing.rejects.then(|| problem.is(Truth::Null)), values.chain(keys).collect())
        };
        let rows = self.keep_rows(texts, Expr::connect(Operator::And, is_row.into_iter().chain(condition).collect()));
        self.push(Op::Project(exprs), &[rows], schema)
    }

    /// The lines of the partitions that are wanted, and the position of a file's first.
    fn lines(&mut self, source: Source, wanted: Option<&Expr>, columns: usize) -> (OperatorId, u64) {
        let (storage, is_hive) = (&source.storage, self.plan.engine == Engine::Hive);
        let keys = &storage.schema[storage.width()..];
        let own = [("line", Type::String), ("file", Type::String), ("position", Type::BigInt)];
        let own = own.map(|(name, data_type)| Column { name: unused_name(name, keys), data_type });
        let schema: Schema = own.into_iter().chain(keys.iter().cloned()).collect();
        let mut lines = Storage {
            table: storage.table.clone().filter(|_| !is_hive),
            format: storage.format.as_lines(),
            schema: schema.clone(),
            comments: Vec::new(),
            drop_at_end: false,
            ..storage.clone()
        };
        let (has_titles, wanted) =
            (storage.format.title_rows > 0, wanted.and_then(|it| on_lines(it, columns - keys.len())));
        // Hive spoils a table's line separator unless it is plain, so it then reads each file whole.
        let is_odd = |end: &EcoString| is_hive && end.contains(|c: char| c.is_control() || "\"\\/".contains(c));
        let odd_end = storage.format.line_separator.clone().filter(is_odd);
        if odd_end.is_some() {
            lines.format = Format { line_separator: Some(NO_LINE_END.into()), ..storage.format.clone() }.as_lines();
        }
        let scan = Op::Scan(Box::new(Source { storage: lines, parsing: None, ..source }));
        // No one reads this Scan. It only defines the Read's table.
        if is_hive && source.storage.table.is_some() {
            let schema = source.storage.schema.clone();
            self.push(Op::Scan(Box::new(source)), &[], schema);
        }
        let all = self.push(scan, &[], schema);
        let lines = self.keep_rows(all, wanted);
        if let Some(end) = odd_end {
            return (self.cut_into_lines(lines, &end), 0);
        } else if !has_titles || !is_hive {
            return (lines, 0);
        }
        // Hive's positions count bytes.
        let mut columns = self.columns(lines);
        let order = vec![Sorting { expr: columns[POSITION].1.clone(), descending: false, nulls_first: false }];
        let over = Over { partition: vec![columns[FILE].1.clone()], order, frame: None };
        columns[POSITION] = ("line_number".into(), over.of(functions::call("row_number", Type::Int, Vec::new())));
        (self.compute(Op::Window, lines, columns), 1)
    }

    fn cut_into_lines(&mut self, files: OperatorId, end: &str) -> OperatorId {
        let (mut columns, end) = (self.columns(files), verbatim(end));
        let expr = functions::call(
            "split",
            Type::array(Type::String),
            vec![line().replaced(format!(r"{end}\z"), ""), text(end)],
        );
        let new = [("number".into(), Type::Int), ("piece".into(), Type::String)];
        let schema = distinctly_named(columns.iter().map(|(name, it)| (name.clone(), it.data_type.clone())).chain(new));
        let pieces = self.push(Op::Explode { expr, outer: false, position: true }, &[files], schema);
        (columns[POSITION].1, columns[LINE].1) =
            (self.column(pieces, columns.len()), self.column(pieces, columns.len() + 1));
        self.project(pieces, columns)
    }

    /// A decoder puts U+FFFD for bytes that make no sense. Only Hive still has the bytes to tell it from a real one.
    fn is_garbled(&self, storage: &Storage) -> Expr {
        match self.plan.engine == Engine::Hive && storage.format.encoding.is_none() {
            true => line().compared(Comparison::NotEqual, string("concat_ws", [text(""), line()])),
            false => line().matches("[\u{fffd}]"),
        }
    }

    /// The lines' columns, and then these, which are handed back as columns.
    fn with_texts(&mut self, input: OperatorId, storage: &Storage, texts: Vec<Named>) -> (OperatorId, Vec<Expr>) {
        let mut columns = self.columns(input);
        columns.truncate(FIRST_KEY + storage.partitions.len());
        let texts = texts.into_iter().map(|(name, value)| as_column(&mut columns, &name, value)).collect();
        (self.project(input, columns), texts)
    }

    /// ORC and Parquet give null for a column that the files lack, so a misspelt name would pass without a word.
    pub fn warn_of_empty_columns(&mut self, scan: OperatorId, columns: impl Iterator<Item = usize>) {
        const SAMPLE: u32 = 10_000;
        let named: Vec<Named> = columns
            .map(|it| (self.schema(scan)[it].name.clone(), self.column(scan, it).other_than(Truth::Null)))
            .collect();
        if named.is_empty() {
            return;
        }
        let names: Vec<EcoString> = named.iter().map(|(name, _)| name.clone()).collect();
        let flags = self.project(scan, named);
        let first = self.push(
            Op::Arrange(Arrangement { order: None, limit: Some(SAMPLE) }),
            &[flags],
            self.schema(flags).clone(),
        );
        let any = |(_, flag): Named| functions::call("max", Type::Boolean, vec![flag]);
        let found = self.aggregate(first, Vec::new(), self.columns(first).into_iter().map(any).collect());
        let if_empty = |((_, flag), name): (Named, &EcoString)| first_of([(flag.negated(), words(name))]);
        let empty = string(
            "concat_ws",
            [text(", ")].into_iter().chain(self.columns(found).into_iter().zip(&names).map(if_empty)),
        );
        let message = concat([
            text(format!("The files may lack these columns, which are null in a sample of up to {SAMPLE} rows: ")),
            empty.clone(),
        ]);
        self.check(found, None, Some(first_of([(empty.compared(Comparison::NotEqual, text("")), message)])));
    }
}

/// A condition on the keys of a Scan with `width` columns before them, for the keys of its lines.
fn on_lines(condition: &Expr, width: usize) -> Option<Expr> {
    condition.with_columns(&|column| Some(column.checked_sub(width)? + FIRST_KEY))
}

fn stray_header(storage: &Storage, is_row: bool) -> Case {
    let names = storage.schema[..storage.width()].iter().map(|column| verbatim(&column.name));
    let between = format!("[\" ]*{}[\" ]*", verbatim(&storage.format.separator()));
    let is_names = line().matches(format!(r#"(?iu)\A\x{{feff}}?"?{}["\s]*(?:{between})?\z"#, joined(names, &between)));
    let cause = "The header stands further down, as below title rows that the format's titleRows does not count";
    let file = Expr::column(FILE, &Type::String);
    (is_names, if is_row { concat([text(format!("{cause}. It is a row of ")), file]) } else { text(cause) })
}

fn header_warning(is_header: Expr, file: Expr, storage: &Storage) -> Case {
    let declared = joined(storage.schema[..storage.width()].iter().map(|column| &column.name), ",");
    let found = line().replaced(verbatim(&storage.format.separator()), ",").replaced("[\" ]|,\\z", "");
    let differs =
        string("lower", [found]).compared(Comparison::NotEqual, text(declared.to_lowercase().replace(['"', ' '], "")));
    let end = words(format!(", but the columns are {declared}."));
    (is_header.and(differs), concat([text("The header of "), file, text(" is "), line().excerpt(), end]))
}
