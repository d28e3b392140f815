//! STORE and DUMP, and what the commands between them do to files.

use std::collections::BTreeMap;

use drover_compiler::Value;
use ecow::eco_format;
use foldhash::{HashMap, HashSet};

use super::load::{NO_SEPARATOR, custom_format, is_address, text_format};
use super::term::{Field, Row, Term, Ty, leaves};
use super::{Lowered, Lowering, Relation, no_component};
use crate::builder::text;
use crate::pig::script::ast::Function;
use crate::report::Finding;

/// What the statements so far have done to files.
#[derive(Default)]
pub struct Files {
    /// The drafts of the Stores, by their paths.
    stored: BTreeMap<String, usize>,
    /// Those since the last `exec`, and those that it ran.
    batch: Vec<usize>,
    executed: Vec<usize>,
    /// The paths of the LOADs since the last Store, and of those before it.
    loading: Vec<String>,
    loaded: HashSet<String>,
    /// The paths that have just been removed, and the statements that did so.
    removed: HashMap<String, usize>,
}

impl Files {
    pub fn exec(&mut self) {
        if !self.batch.is_empty() {
            self.executed = std::mem::take(&mut self.batch);
        }
    }

    /// The Stores that a LOAD of the path waits for.
    pub fn before_load(&mut self, path: &str) -> Vec<usize> {
        let path = path.trim_end_matches('/');
        self.removed.remove(path);
        self.loading.push(path.into());
        let fixed = &path[..path.find(['*', '?', '[', '{']).unwrap_or(path.len())];
        let above = path.match_indices('/').filter_map(|(end, _)| self.stored.get(&path[..end]));
        let within = self.stored.range(fixed.to_string()..).take_while(|(other, _)| other.starts_with(fixed));
        let within =
            within.filter(|(other, _)| fixed != path || matches!(other.as_bytes().get(path.len()), None | Some(b'/')));
        let mut drafts: Vec<usize> = above.chain(within.map(|(_, it)| it)).chain(&self.executed).copied().collect();
        drafts.sort_unstable();
        drafts.dedup();
        drafts
    }
}

/// Whether HiveQL can spell the value as PigStorage does. Pig takes no query inside another.
fn is_spellable(ty: &Ty, is_in_bag: bool) -> bool {
    match ty {
        Ty::Tuple(fields) => fields.iter().all(|field| is_spellable(&field.term.ty, is_in_bag)),
        Ty::Bag(bag) => !is_in_bag && bag.fields.iter().all(|field| is_spellable(&field.term.ty, true)),
        Ty::Row(row) => row.separator.is_some(),
        _ => ty.has_plain_text(),
    }
}

/// Whether a storer writes the names of the fields. `None` for one of the user's, which may.
fn writes_names(Function { class, arguments }: &Function) -> Option<bool> {
    let has = |word: &str| arguments.iter().any(|argument| argument.contains(word));
    Some(match class.rsplit('.').next()? {
        "PigStorage" => has("-schema"),
        "CSVExcelStorage" => has("WRITE_OUTPUT_HEADER"),
        "BinStorage" | "MultiStorage" | "SequenceFileStorage" => false,
        "AvroStorage" => arguments.is_empty(),
        "JsonStorage" | "OrcStorage" | "ParquetStorer" | "PigStorageSchema" | "TrevniStorage" => true,
        _ => return None,
    })
}

impl Lowering<'_, '_> {
    /// Any command stays as it is written, unless it only clears the way for a STORE.
    pub(super) fn shell(&mut self, word: &str, rest: &str) -> Lowered<()> {
        let words: Vec<&str> = rest.split_whitespace().collect();
        // Pig reads the files anew for each STORE after a command, and a workflow would go on with the old rows.
        if words.iter().any(|word| self.files.loaded.contains(word.trim_end_matches('/'))) {
            self.files.loaded.clear();
            self.spend(16 * self.aliases.len())?;
            for binding in self.aliases.values_mut().filter(|it| it.rows.is_ok() || it.grouping.is_some()) {
                (binding.rows, binding.grouping) = (Err(Some(Finding::files_changed(word))), None);
            }
        }
        let is_option = |word: &&str| ["-rm", "-rmr", "-r", "-R", "-f"].contains(word);
        match (word, &words[..]) {
            ("rmf", [path]) => {
                _ = self.files.removed.insert(path.trim_end_matches('/').into(), self.outcomes.len() - 1)
            }
            ("fs", [options @ .., path]) if !options.is_empty() && options.iter().all(is_option) => {
                self.files.removed.insert(path.trim_end_matches('/').into(), self.outcomes.len() - 1);
            }
            ("exec" | "run" | "sql", _) => return no_component(word),
            _ => self.files.removed.clear(),
        }
        Err(Finding::housekeeping(word).into())
    }

    pub(super) fn dump(&mut self, alias: &str) -> Lowered<()> {
        let rows = self.stored_relation(alias)?;
        let function = self.storage_function(None)?;
        let (rows, format) = self.for_storer(alias, rows, &function)?;
        let node = [("format", format), ("mode", text("overwrite"))];
        let draft = self.add(&eco_format!("dump_{alias}"), "store", &[&rows], node).draft;
        let location = format!("drover_dumps/{}", &self.drafts[draft].name["dump_".len()..]);
        self.drafts[draft].node.set(&["location".into()], text(&location));
        self.has_relative_paths = true;
        self.outcome().ends.push(draft);
        self.remark(Finding::dump_stored(alias, location));
        Ok(())
    }

    pub(super) fn store(&mut self, alias: &str, path: &str, using: Option<&Function>) -> Lowered<()> {
        let (rows, function) = (self.stored_relation(alias)?, self.storage_function(using)?);
        let is_address = is_address(&function, path);
        // It takes a path of its own.
        if function.class.ends_with("MultiStorage") {
            return no_component(&function.class);
        }
        self.lessons.keeps_bytes |= function.class == "PigStorage" && writes_names(&function) == Some(true);
        let (rows, mut format) = self.for_storer(alias, rows, &function)?;
        let path = if path.len() > 1 && !is_address { path.trim_end_matches('/') } else { path };
        if let Some((suffix, word)) =
            [(".gz", "gzip"), (".bz2", "bzip2"), (".bz", "bzip2")].iter().find(|it| path.ends_with(it.0))
        {
            if function.class != "PigStorage" {
                return no_component(format_args!("STORE … '…{suffix}' USING {}", function.class));
            }
            format.set(&["compression".into()], text(word));
        }
        let removal = self.files.removed.remove(path).filter(|_| self.frames.is_empty() && !is_address);
        removal.into_iter().for_each(|removal| self.outcomes[removal].replaced_by = Some(self.outcomes.len() - 1));
        let mode = removal.map_or(Value::Null, |_| text("overwrite"));
        let node = [("mode", mode), ("format", format)];
        let draft = self.add(&eco_format!("store_{alias}"), "store", &[&rows], node).draft;
        self.locate(draft, path, is_address);
        self.files.stored.insert(path.into(), draft);
        self.files.batch.push(draft);
        self.outcome().ends.push(draft);
        Ok(())
    }

    fn stored_relation(&mut self, alias: &str) -> Lowered<Relation> {
        let rows = self.ordered_relation(alias)?;
        self.use_whole(&rows.fields);
        self.files.loaded.extend(self.files.loading.drain(..));
        if rows.is_ragged { Err(Finding::ragged_rows().into()) } else { Ok(rows) }
    }

    /// The rows as a Store takes them, and its format.
    fn for_storer(&mut self, alias: &str, rows: Relation, function: &Function) -> Lowered<(Relation, Value)> {
        let is_text = rows.fields.iter().all(|field| is_spellable(&field.term.ty, false));
        let (fields, format) = match self.separator(function) {
            Some(separator) if is_text => self.as_text(&rows.fields, &separator)?,
            _ => self.as_pig_values(&rows.fields, function)?,
        };
        let rows = self.select(&eco_format!("{alias}_{}", if is_text { "text" } else { "values" }), &rows, &fields)?;
        let is_named = |(field, column): (&Field, &Field)| field.name == column.term.column_name();
        if writes_names(function) == Some(true) && !fields.iter().zip(rows.fields.iter()).all(is_named) {
            return Err(Finding::names_written(&function.class).into());
        }
        Ok((rows, format))
    }

    /// A Store refuses a value that holds the separator or would read back as null, and PigStorage writes it.
    fn as_text(&mut self, fields: &[Field], separator: &str) -> Lowered<(Vec<Field>, Value)> {
        let is_own_line = |ty: &Ty| matches!(ty, Ty::Row(_)) || ty.is_complex() && "(){},".contains(separator);
        let is_written = separator.chars().any(|c| self.written_characters.contains(&c));
        let may_hold_it = |ty: &Ty| is_own_line(ty) || is_written && ty.holds(&|part| part.is(&Ty::Text));
        let is_line = fields.iter().any(|field| may_hold_it(&field.term.ty));
        if let [Field { term: Term { ty: Ty::Row(row), .. }, .. }] = fields
            && row.separator.is_some_and(|own| separator == own.to_string())
        {
            return Ok((fields.to_vec(), text_format(NO_SEPARATOR)));
        }
        let mut texts = Vec::new();
        for field in if is_line { &[][..] } else { fields } {
            texts.push(field.with(if field.term.ty.is_complex() {
                self.spelled(&field.term)?
            } else {
                field.term.clone()
            }));
        }
        if is_line {
            texts.push(Field::unnamed("line", self.line(fields, &Term::text(separator), "")?));
        }
        for Field { term, .. } in &mut texts {
            if term.may_be_empty && matches!(term.ty, Ty::Text | Ty::Bytes) {
                *term = Term::fill("nullif(#0, '')", &[term], Ty::Text);
            }
        }
        let is_whole = is_line
            || matches!(fields, [only] if matches!(only.term.ty, Ty::Text | Ty::Bytes) && only.term.may_be_empty);
        Ok((texts, text_format(if is_whole { NO_SEPARATOR } else { separator })))
    }

    /// The texts of the fields with a separator between them, and `null` for null.
    pub(super) fn line(&mut self, fields: &[Field], separator: &Term, null: &str) -> Lowered<Term> {
        let mut parts = Vec::new();
        for field in fields {
            let text = match field.term.ty {
                Ty::Row(Row { separator: Some(own), .. }) => {
                    let own = Term::text(&own.to_string());
                    let line = field.term.clone().typed(Ty::Text).nullable();
                    if own.sql == separator.sql {
                        line
                    } else {
                        Term::fill("replace(#0, #1, #2)", &[&line, &own, separator], Ty::Text)
                    }
                }
                _ => self.spelled(&field.term)?,
            };
            let known = || Term::call("coalesce", &[text.clone(), Term::text(null)], Ty::Text).never_null();
            parts.extend([separator.clone(), if text.is_nullable { known() } else { text.clone() }]);
        }
        let line = if parts.len() == 2 { parts.remove(1) } else { Term::call("concat", &parts[1..], Ty::Text) };
        Ok(Term { may_be_empty: fields.len() == 1, ..line })
    }

    /// A value as PigStorage spells it.
    fn spelled(&mut self, term: &Term) -> Lowered<Term> {
        let comma = Term::text(",");
        let enclosed = |open: &str, inner: Term, close: &str| Term {
            may_be_empty: false,
            ..Term::call("concat", &[Term::text(open), inner, Term::text(close)], Ty::Text)
        };
        let tuple = |lowering: &mut Self, fields: &[Field]| Ok(enclosed("(", lowering.line(fields, &comma, "")?, ")"));
        self.spend(term.sql.len() + 64)?;
        match &term.ty {
            Ty::Tuple(_) if term.is_nullable => {
                Ok(Term::fill("if(#0 IS NULL, NULL, #1)", &[term, &tuple(self, &term.parts())?], Ty::Text))
            }
            Ty::Tuple(_) => tuple(self, &term.parts()),
            Ty::Bag(_) => Ok(enclosed("{", self.joined_items(term, &comma, tuple)?, "}")),
            _ => self.cast(term.clone(), &Ty::Text),
        }
    }

    fn as_pig_values(&mut self, fields: &[Field], function: &Function) -> Lowered<(Vec<Field>, Value)> {
        let is_row = |field: &&Field| matches!(field.term.ty, Ty::Row(_));
        let (has_rows, names) = (fields.iter().any(|field| is_row(&field)), writes_names(function));
        // Bytes and their text are written alike.
        let keeps_bytes = self.lessons.keeps_bytes;
        let mut values = Vec::new();
        for field in fields {
            let term = if is_row(&field) { field.term.clone() } else { self.for_pig(field.term.clone())? };
            let is_loose = is_row(&field) && term.is_nullable || has_rows && term.ty.is(&Ty::Unknown);
            if is_loose || has_rows && names != Some(false) {
                return Err(Finding::fields_unknown().into());
            } else if names == Some(true) && (field.name == "group" || !leaves(term.ty.fields()).is_empty()) {
                return Err(Finding::names_written(&function.class).into());
            }
            let label = if names == Some(false) || field.name.is_empty() { &field.label } else { &field.name };
            values.push(Field { name: field.name.clone(), label: label.clone(), term });
        }
        if function.class == "PigStorage" {
            self.lessons.keeps_bytes = keeps_bytes;
        }
        self.lessons.keeps_bytes |=
            fields.iter().any(|it| matches!(it.term.ty, Ty::Row(Row { separator: Some(_), .. })));
        Ok((values, custom_format(function, has_rows.then_some("row"))))
    }
}
