//! Reads. Pig's loaders cannot tell empty text from null or skip a header, so each line is loaded whole and cut here.

use ecow::{EcoString, eco_format};

use super::partitions;
use crate::pig::builder::{Builder, Relation, Statement};
use crate::pig::latin;
use crate::pig::preamble::Need;
use crate::pig::row::Row;
use crate::pig::term::Term;
use crate::plan::format::garbled;
use crate::plan::{FileKind, Location, OperatorId, Source, Storage};
use crate::text::{joined, one_line};
use crate::types::{Family, Type};

const IS_FIRST_LINE: &str = "ENDSWITH(UniqueID(), '-0')";
const POSITION: &str = "(long)REPLACE(UniqueID(), '.*-', '')";

impl Builder<'_> {
    /// Fails if there is nothing to read.
    pub fn source_test(&self, id: OperatorId, source: &Source) -> Option<Statement> {
        let location = source.storage.location.as_ref().filter(|_| !source.storage.is_staging)?;
        let test = format!("fs -test -e {}", latin::word(&self.glob(location)));
        Some(Statement::of(self.plan.operators[id].node, test).on_failure(format!("There is nothing at {location}.")))
    }

    /// The location as a glob that any statement can hold.
    pub(super) fn glob(&self, location: &Location) -> String {
        let path = Location { root: "".into(), ..location.clone() };
        [
            location.root.as_str(),
            &if location.segments.is_empty() { String::new() } else { latin::glob(&path.to_string()) },
        ]
        .concat()
    }

    pub(super) fn load_lines(&mut self, purpose: &str, glob: &str) -> EcoString {
        let loader = r" USING PigStorage('\n', '-tagPath -noschema') AS (file:chararray, line:chararray)";
        self.define(purpose, &["LOAD ", &latin::quoted(glob), loader])
    }

    pub fn read(&mut self, id: OperatorId, source: &Source) -> Relation {
        let storage = &source.storage;
        let location = self.location_of(storage);
        if let (FileKind::Custom(custom), Some(address)) = (&storage.format.kind, storage.address()) {
            return self.load_custom(id, storage, address, custom);
        }
        let Some(location) = location else { return self.relation(id, EcoString::new()) };
        let filter = self.partition_filters[id].take();
        let glob = self.partition_glob(location, storage, filter.as_ref());
        if let FileKind::Custom(custom) = &storage.format.kind {
            return self.load_custom(id, storage, &glob, custom);
        } else if storage.format.kind == FileKind::Native {
            return self.load_native(id, storage, &glob);
        } else if storage.format.line_separator.is_some() {
            self.refuse("this line separator", "it ends a line at any line break, and only there");
        }
        let lines = self.load_lines("lines", &glob);
        let is_whole = storage.format.kind == FileKind::Lines;
        if storage.format.header && source.strict {
            self.warn_of_header(&lines, storage);
        }
        let live: Vec<usize> = self.usage.columns(id).collect();
        let mut row = self.row_of(lines, Default::default());
        if storage.format.header {
            row.need(Need::WholeFiles).filter("body", &Term::literal(IS_FIRST_LINE).not());
        }
        let skips_empty_lines = source.strict && storage.width() > 1 && !is_whole;
        if skips_empty_lines {
            row.filter("body", &Term::fill("line IS NOT NULL", &[]));
        }
        let line = if skips_empty_lines { Term::name("line") } else { Term::fill("(line IS NULL ? '' : line)", &[]) };
        let place = [
            Term::text(", in "),
            Term::name("file"),
            Term::text(". The line: "),
            Term::fill("SUBSTRING(#0, 0, 200)", std::slice::from_ref(&line)),
        ];
        let mut values = vec![Term::name("null"); storage.schema.len()];
        let mut take = |row: &mut Row, column: usize, text: Term, misfits: &mut Vec<(Term, Term)>| {
            let (name, data_type) = (&storage.schema[column].name, &storage.schema[column].data_type);
            let text =
                if *data_type == Type::String { text } else { row.named(&latin::field(&storage.schema, column), text) };
            let (value, misfit) = row.field_value(text.clone(), storage, column, source.strict);
            values[column] = value;
            misfits.extend(misfit.map(|misfit| {
                let details =
                    [&[row.excerpt(text), Term::text(&format!("\", which does not fit {data_type}"))][..], &place]
                        .concat();
                (misfit, row.fail(format_args!("Column {name} holds \""), &details))
            }));
            values[column].clone()
        };

        if !storage.partitions.is_empty() {
            let (mut misfits, folders) = (Vec::new(), partitions::folders(&mut row, storage));
            let mut keys = Vec::new();
            for (column, folder) in (storage.width()..).zip(folders).filter(|(column, _)| live.contains(column)) {
                let text = partitions::value_of(&mut row, folder);
                let value = take(&mut row, column, text, &mut misfits);
                keys.push((column, row.bind_term(value, &storage.schema[column].data_type).as_column()));
            }
            row.check(misfits);
            let bound = |column: usize| keys.iter().find(|(own, _)| *own == column)?.1;
            // A bad field of a partition that cannot reach an output does not matter.
            if let Some(filter) = filter.filter(|_| source.strict).and_then(|filter| filter.with_columns(&bound)) {
                let filter = row.condition(&filter);
                row.filter("wanted", &filter);
            }
        }

        if is_whole {
            if live.contains(&2) {
                row.need(Need::WholeFiles);
            }
            let own = [line, Term::name("file"), Term::literal(POSITION)];
            return row.into_relation(id, "lines", |_, column| own.get(column).unwrap_or(&values[column]).clone());
        }
        let fields = row.fields_of(line, &storage.format);
        let mut misfits = Vec::new();
        if source.strict {
            if live.iter().any(|&column| storage.schema[column].data_type.holds(&mut |part| part.is(Family::TEXT))) {
                misfits.push((
                    Term::literal(r"INDEXOF(line, '\uFFFD', 0) >= 0"),
                    row.fail(garbled(&storage.format), &place),
                ));
            }
            misfits.push(wrong_count(&mut row, &fields, storage, &place));
        }
        for &column in live.iter().take_while(|&&column| column < storage.width()) {
            let text = row.field_text(&fields, column, storage);
            take(&mut row, column, text, &mut misfits);
        }
        row.check(misfits);
        row.into_relation(id, "", |_, column| values[column].clone())
    }

    fn warn_of_header(&mut self, lines: &EcoString, storage: &Storage) {
        let declared = joined(storage.schema[..storage.width()].iter().map(|column| &column.name), ",");
        let start = format!("{}{}] The header of ", drover_protocol::GUARD_PREFIX, self.plan.nodes[self.node].name);
        let mut row = self.row_of(lines.clone(), Default::default());
        row.filter("headers", &Term::literal(IS_FIRST_LINE));
        let line = Term::fill("(line IS NULL ? '' : line)", &[]);
        let [separator, expected] = [
            crate::text::verbatim(&storage.format.field_separator.to_string()),
            declared.to_lowercase().replace(['"', ' '], ""),
        ]
        .map(|it| Term::text(&it));
        row.filter(
            "odd_headers",
            &Term::fill(
                r#"LOWER(REPLACE(REPLACE(#0, #1, ','), '[" ]|,\\z', '')) != #2"#,
                &[line.clone(), separator, expected],
            ),
        );
        let end = format!(", but the columns are {}.", one_line(&declared));
        let words = Term::concat(&[
            Term::text(&start),
            Term::name("file"),
            Term::text(" is "),
            Term::fill("SUBSTRING(#0, 0, 200)", &[line]),
            Term::text(&end),
        ]);
        let warnings = row.select("warnings", [(words, "warning".into())]);
        self.store_aside(&warnings, true);
    }
}

/// One empty last field is not too many.
fn wrong_count(row: &mut Row, fields: &Term, storage: &Storage, place: &[Term]) -> (Term, Term) {
    let width = storage.width();
    let is_wrong = Term::fill(
        "SIZE(#0) != #1 AND (SIZE(#0) != #2 OR (chararray)#0.$#1 != '')",
        &[fields.clone(), Term::number(width), Term::number(width + 1)],
    );
    let count = [
        Term::fill("(chararray)SIZE(#0)", std::slice::from_ref(fields)),
        Term::text(&eco_format!(" of {width} fields")),
    ];
    (is_wrong, row.fail("A line has ", &[&count[..], place].concat()))
}
