//! Stores: the rows as text, in a hidden folder beside their target.

use ecow::{EcoString, eco_format};

use super::custom::stored_field;
use super::native::BINARY;
use super::partitions;
use crate::pig::builder::{Builder, Statement};
use crate::pig::expr::bags::numbered;
use crate::pig::latin;
use crate::pig::preamble::Need;
use crate::pig::row::Row;
use crate::pig::term::Term;
use crate::plan::{Compression, FileKind, Location, Mode, OperatorId, Storage, Target, hazards};
use crate::publishing::{Command, MARK, Publication, Way};
use crate::text::joined;
use crate::types::Type;

const MULTI_STORAGE: &str = "org.apache.pig.piggybank.storage.MultiStorage";

/// A Store whose rows are staged.
pub struct Staged {
    pub publication: Publication,
    /// Where the rows are stored.
    pub path: String,
    /// What puts them in place.
    pub commands: Vec<Command>,
}

fn way_of(target: &Target) -> Way {
    let replaces = target.mode == Mode::Overwrite;
    match target.mode {
        _ if target.is_file => Way::File { replaces },
        Mode::Replace => Way::Swap,
        _ if target.storage.has_dynamic_partitions() => Way::Partitions { replaces },
        Mode::Overwrite => Way::Swap,
        Mode::Create | Mode::Append => Way::Add,
    }
}

impl<'a> Builder<'a> {
    /// Adds the statements that stage a Store's rows. `turn` counts the earlier Stores into the same folder.
    pub fn write(&mut self, id: OperatorId, target: &Target, turn: usize) -> Option<Staged> {
        let (storage, mode, way) = (&target.storage, target.mode, way_of(target));
        let folder = self.checked_folder(target)?;
        let publication = |folder: &Location, way| {
            Publication::new(self.node, folder, way, turn, self.scratch.local.clone(), latin::word)
        };
        let whole = publication(&folder, way);
        // To replace all partitions, they go into a new folder, which is then swapped in.
        let new_folder = Location::parse(&whole.new_folder()).filter(|_| mode == Mode::Replace);
        let partitions = new_folder.map(|folder| publication(&folder, Way::Partitions { replaces: false }));
        let suffix = match storage.format.compression {
            Some(Compression::Gzip) => "gz",
            Some(Compression::Bzip2) => "bz2",
            _ => "none",
        };
        if storage.format.line_separator.as_ref().is_some_and(|end| !end.ends_with('\n')) {
            self.refuse("this line separator", "it ends each line with a line feed");
        }
        let (mut row, fields, using) = self.fields_to_store(id, storage);
        let first = partitions.as_ref().unwrap_or(&whole);
        let (mut path, mut commands) = (first.staged(), Vec::new());
        if storage.has_dynamic_partitions() {
            write_partitions(row, storage, fields, first, suffix);
        } else {
            // A storer compresses by the name of its folder.
            if suffix != "none" {
                path = format!("{path}.{suffix}");
                commands = whole.commands("", &[&[&format!("fs -mv WORK/new.{suffix} WORK/new")]]);
            }
            let texts = row.select("text", fields);
            self.push(format!("STORE {texts} INTO {} USING {using}", latin::quoted(&path)));
            self.mark_for_store();
        }
        if way == Way::Add {
            self.needs.add(Need::FreshFileNames);
        }
        match &partitions {
            Some(partitions) => commands.extend(partitions.publish()),
            None if matches!(way, Way::Swap | Way::File { .. }) => {
                commands.extend(whole.commands("", &[&["fs -test -e WORK/new/_SUCCESS"]]));
            }
            None => {}
        }
        commands.extend(whole.publish());
        Some(Staged { publication: whole, path, commands })
    }

    /// Stores rows with no hidden folder between: for a later part of the job, or at an address.
    pub fn write_directly(&mut self, id: OperatorId, storage: &Storage) {
        self.location_of(storage);
        let path = latin::quoted(&storage.address().map_or_else(|| joined(&storage.location, ""), Into::into));
        let (mut row, fields, using) = self.fields_to_store(id, storage);
        let rows = row.select("handed", fields);
        self.push(format!("STORE {rows} INTO {path} USING {using}"));
    }

    /// Only checks what can be checked of a target before there are rows.
    pub fn try_target(&mut self, target: &Target) -> Option<Publication> {
        let folder = self.checked_folder(target)?;
        Some(Publication::new(self.node, &folder, way_of(target), 0, self.scratch.local.clone(), latin::word))
    }

    fn checked_folder(&mut self, target: &Target) -> Option<Location> {
        self.location_of(&target.storage)?;
        let folder = target.storage.folder()?;
        let path = folder.to_string();
        if let Some(c) = path.chars().find(|c| latin::breaks_path(*c)) {
            self.refuse(
                format_args!("the folder {path}"),
                &format!("its commands cannot name a path with `{c}` in it"),
            );
        }
        if target.mode == Mode::Create && !target.is_file {
            self.require_no_data(&folder);
        }
        Some(folder)
    }

    /// An Output's rows, the fields to store of them, and the function that does so.
    fn fields_to_store(&mut self, id: OperatorId, storage: &Storage) -> (Row<'a, '_>, Vec<(Term, EcoString)>, String) {
        let rows = self.compute(id);
        self.relations[id] = rows.clone();
        let plan = self.plan;
        let mut row = self.row(&rows);
        let mut fields = Vec::new();
        let custom = if let FileKind::Custom(custom) = &storage.format.kind { Some(custom) } else { None };
        for (index, column) in storage.schema[..storage.width()].iter().enumerate() {
            let is_at_risk =
                !hazards::is_encoded(storage, index) && !hazards::is_known_safe(plan, id, index, &storage.format);
            let mut text = row.column(index);
            if storage.format.kind == FileKind::Delimited && row.can_spell(&column.data_type, storage) {
                text = row.spelled(text, &column.data_type, &storage.format, 0, is_at_risk.then_some(&column.name));
                text = row.or(text, Term::text(&storage.format.null));
            }
            let name = latin::field(&storage.schema, index);
            fields.push(match custom {
                Some(custom) => stored_field(custom, column, text, name),
                None => (text, name),
            });
        }
        let using = match custom {
            Some(custom) => row.builder.function_of(custom, storage.has_dynamic_partitions()),
            None if storage.format.kind == FileKind::Native => BINARY.into(),
            None => format!("PigStorage({})", latin::separator(storage.format.field_separator)),
        };
        (row, fields, using)
    }

    fn require_no_data(&mut self, folder: &Location) {
        let lines = self.load_lines("found", &self.glob(folder));
        let mut row = self.row_of(lines, Default::default());
        let advice = Term::text(". To replace it or add to it, change the mode from create to overwrite or append.");
        let failure =
            row.fail(format_args!("There is already data in {folder}, such as "), &[Term::name("file"), advice]);
        let failures = row.select("refused", [(failure, "failure".into())]);
        self.store_aside(&failures, false);
        self.mark_for_store();
        self.explain("The mode is create, so any line in the folder stops the run.");
    }

    /// Pig computes only what is stored, so without the last `STORE` the work before it is left out too.
    fn mark_for_store(&mut self) {
        self.statements.last_mut().into_iter().for_each(|statement| statement.is_for_store = true);
    }

    /// The names of a Store's columns, and the statements that print its first rows.
    pub fn show(&mut self, storage: &Storage, rows: u32) -> (Vec<String>, Vec<Statement>) {
        let is_text = !matches!(storage.format.kind, FileKind::Custom(_));
        let Some(folder) = storage.folder().filter(|_| is_text) else { return Default::default() };
        let lines = self.load_lines("stored", &self.glob(&folder));
        let mut row = self.row_of(lines, Default::default());
        row.apply("first", "LIMIT", &[&eco_format!(" {rows}")]);
        let keys = if storage.has_dynamic_partitions() { partitions::folders(&mut row, storage) } else { Vec::new() };
        let fields = row.fields_of(Term::fill("(line IS NULL ? '' : line)", &[]), &storage.format);
        let mut texts: Vec<Term> =
            (0..storage.width()).map(|column| row.field_text(&fields, column, storage)).collect();
        texts.extend(keys.into_iter().map(|folder| partitions::value_of(&mut row, folder)));
        let names = storage.schema[..texts.len()].iter().map(|column| column.name.to_string()).collect();
        let cell = |text| row.need(Need::Encode).form("(#0 IS NULL ? '' : CONCAT('=', Encode(#0, 'UTF-8')))", [text]);
        let cells: Vec<Term> = texts.into_iter().map(cell).collect();
        let shown = row.select("shown", numbered(cells));
        self.push(format!("DUMP {shown}"));
        (names, std::mem::take(&mut self.statements))
    }
}

/// Pig's commands cannot loop, so the job also writes those that put each partition in place.
fn write_partitions(
    mut row: Row,
    storage: &Storage,
    fields: Vec<(Term, EcoString)>,
    publication: &Publication,
    suffix: &str,
) {
    let first = storage.width() + storage.static_partitions().count();
    let folder = |column: usize| {
        let (key, value) = (&storage.schema[column], row.column(column));
        let text =
            if key.data_type == Type::Boolean { value.cast("chararray") } else { row.text_of(value, &key.data_type) };
        let folder = partitions::folder_of(&mut row, &key.name, text, &key.data_type);
        row.field("folder", folder, "")
    };
    let folders: Vec<Term> = (first..storage.schema.len()).map(folder).collect();
    let path = Term::concat(&folders.iter().flat_map(|folder| [Term::text("/"), folder.clone()]).collect::<Vec<_>>());
    let key =
        row.need(Need::Md5).form("CONCAT((chararray)ToMilliSeconds(CurrentTime()), '-', Md5(#0))", [path.clone()]);
    let key = row.named("partition", key);
    let (all, builder) = (row.settle(), &mut *row.builder);
    let store = |builder: &mut Builder, alias: &str, part: &str, using: &str| {
        let path = latin::quoted(&format!("{}/{part}", publication.new_folder()));
        builder.push(format!("STORE {alias} INTO {path}{}", using.replace("PATH", &path)));
        builder.mark_for_store();
    };

    let texts = builder
        .row_of(all.clone(), Default::default())
        .select("text", [(key.clone(), key.text.clone())].into_iter().chain(fields));
    let separator = latin::separator(storage.format.field_separator);
    store(builder, &texts, "rows", &format!(" USING {MULTI_STORAGE}(PATH, '0', '{suffix}', {separator}, 'true')"));

    let mut row = builder.row_of(all, Default::default());
    let named = [&key].into_iter().chain(&folders).map(|field| (field.clone(), field.text.clone()));
    row.select("folders", named.chain([(Term::text(MARK), "mark__0".into())]));
    let partitions = row.apply("partitions", "DISTINCT", &[]);
    let positions = joined(0..folders.len() + 2, ",");
    store(
        builder,
        &partitions,
        "folders",
        &format!(" USING {MULTI_STORAGE}(PATH, '{positions}', 'none', '\\t', 'true')"),
    );

    let mut row = builder.row_of(partitions, Default::default());
    let escape = |path: Term, c: char| {
        Term::call("REPLACE", &[path, Term::text(&format!("[{c}]")), Term::text(&format!(r"[\\x{:02x}]", c as u8))])
    };
    let ascii = row.need(Need::EscapeJava).form("EscapeJava(#0)", [Term { level: 0, ..path }]);
    let glob = row.named("glob", " ();,`$}".chars().fold(ascii, escape));
    let globs = row.settle();
    for (part, commands) in partition_commands(publication, &key, &glob, suffix) {
        let commands = builder.row_of(globs.clone(), Default::default()).select(part, [(commands, "commands".into())]);
        store(builder, &commands, part, "");
    }
}

/// The lines of the files `clear` and `fill` for a partition. `glob` is its path below the target, where a copy of
/// empty folders makes those whose names no command can spell.
fn partition_commands(publication: &Publication, key: &Term, glob: &Term, suffix: &str) -> Vec<(&'static str, Term)> {
    let line = |template: &str| {
        let pieces = template.split('<').map(|piece| match piece.split_once('>') {
            Some((name, rest)) => {
                vec![if name == "key" { key.clone() } else { glob.clone() }, Term::text(&publication.fill(rest))]
            }
            None => vec![Term::text(&publication.fill(piece))],
        });
        Term::concat(&pieces.flatten().collect::<Vec<_>>())
    };
    let fill = "fs -cp -f READY/folders/<key>/?* TARGET; fs -rm -r -f -skipTrash TARGET<glob>/MARK; \
        fs -mkdir -p READY/rows/<key>/MARK; fs -mv READY/rows/<key>/?* TARGET<glob>; \
        fs -rm -r -f -skipTrash TARGET<glob>/MARK;";
    // MultiStorage names the folder of compressed files as it names those.
    let fill = fill
        .replace("rows/<key>", &if suffix == "none" { "rows/<key>".into() } else { format!("rows/<key>.{suffix}") });
    let replaces = publication.way == Way::Partitions { replaces: true };
    replaces.then(|| ("clear", line("fs -rm -r -f TARGET<glob>;"))).into_iter().chain([("fill", line(&fill))]).collect()
}
