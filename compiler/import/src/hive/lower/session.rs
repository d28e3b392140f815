//! The statements that are no queries. Settings, jars and functions gather in one Set, as long as that changes nothing
//! by coming first.

use drover_compiler::syntax::{Cursor, Token};
use drover_compiler::{Value, functions};
use ecow::EcoString;
use foldhash::{HashMap, HashSet};

use super::Lowering;
use crate::builder::{record, text, texts};
use crate::hive::graph::StepId;
use crate::hive::script::Chunk;
use crate::hive::syntax::{Effect, Name, Refusal, Statement, name_of};
use crate::report::Finding;

/// With these at `false`, Hive reads a query otherwise than a workflow does.
const MEANINGS: [&str; 3] = ["hive.default.nulls.last", "hive.orderby.position.alias", "hive.variable.substitute"];

#[derive(Default)]
pub struct Session {
    pub database: Option<Name>,
    settings: HashMap<EcoString, Value>,
    resources: Vec<EcoString>,
    functions: HashMap<Name, EcoString>,
    note: String,
    /// Those that are in the Set.
    pub statements: Vec<usize>,
    /// Something has run that a setting could change.
    pub has_begun: bool,
    /// Something has run that a jar or a function could need.
    has_prepared: bool,
    /// The `script` node that takes further housekeeping.
    pub open_script: Option<StepId>,
    /// Why no further query can become components.
    pub obstacle: Option<Finding>,
    /// The functions and macros that take the name of a built-in function.
    pub overridden: HashSet<Name>,
    pub follows_time_zone: bool,
}

impl Session {
    fn take(&mut self, statement: &Statement) -> bool {
        match statement {
            Statement::Setting { key, value } if !self.has_begun => _ = self.settings.insert(key.clone(), text(value)),
            Statement::Resource(path) if !self.has_prepared => self.resources.push(path.clone()),
            Statement::Function { name, class: Some(class) }
                if !self.has_prepared && !self.functions.contains_key(name) && functions::find(name).is_none() =>
            {
                self.functions.insert(name.clone(), class.clone());
            }
            _ => return false,
        }
        true
    }
}

impl Lowering<'_, '_> {
    pub(super) fn other(
        &mut self,
        index: usize,
        chunk: &Chunk,
        comments: &[&str],
        statement: &Statement,
        is_refused: bool,
    ) {
        if let Statement::Setting { key, value } = statement
            && MEANINGS.contains(&key.as_str())
            && !value.eq_ignore_ascii_case("true")
        {
            self.session.obstacle = Some(Finding::no_component(&chunk.text));
        }
        if !is_refused && self.session.take(statement) {
            self.session.statements.push(index);
            let own = super::notes::comments(&chunk.text).into_iter().map(|(_, comment)| comment);
            return comments.iter().copied().chain(own).for_each(|it| self.session.note.extend([it, "\n"]));
        }
        let read = if let Statement::Define(it) = statement { it.read.clone().filter(|_| !is_refused) } else { None };
        self.session.open_script.take_if(|_| read.is_some());
        let verb = chunk.text.split_whitespace().next().unwrap_or_default().to_uppercase();
        let step = self.keep(chunk, comments, &Refusal { at: 0, why: Finding::housekeeping(&verb) });
        let only_prints = verb == "SET" && matches!(statement, Statement::Other(_));
        self.session.has_begun |= !only_prints && !matches!(statement, Statement::Use(_));
        match statement {
            Statement::Define(definition) => {
                let key = self.key(&definition.table);
                self.unwire(&key);
                self.defined.insert(key.clone(), Some(definition.columns.clone()));
                if let Some(read) = read {
                    self.session.open_script = None;
                    self.over_files.insert(key, (step, read));
                }
            }
            Statement::Use(database) => {
                self.session.database = Some(database.clone());
                self.affect(&Effect::Any);
            }
            Statement::Other(effect) => {
                self.session.has_prepared |= !only_prints && !matches!(effect, Effect::Redefines(_));
                self.affect(effect);
            }
            Statement::Function { name, .. } => {
                self.session.has_prepared = true;
                self.session.overridden.extend(functions::find(name).map(|_| name.clone()));
            }
            _ => self.session.has_prepared |= matches!(statement, Statement::Resource(_)),
        }
    }

    pub(super) fn set_node(&mut self) -> Option<StepId> {
        let session = &mut self.session;
        // A workflow's times are in UTC, and a script's in the server's zone.
        if session.follows_time_zone {
            session.settings.entry("hive.local.time.zone".into()).or_insert("LOCAL".into());
        }
        let mut functions = Vec::from_iter(&session.functions);
        functions.sort_unstable();
        let function = |(name, class)| record([("name", text(name)), ("class", text(class))]);
        let fields = vec![
            ("settings", Value::object(session.settings.clone())),
            ("resources", texts(&session.resources)),
            ("functions", Value::list(functions.into_iter().map(function))),
        ];
        let is_needed = session.follows_time_zone || !session.statements.is_empty();
        let step = is_needed.then(|| self.graph.add("set", "settings", &[], fields))?;
        self.graph.steps[step].note = std::mem::take(&mut session.note);
        Some(step)
    }
}

/// A name for a statement: its verb and its object.
pub fn title(text: &str) -> EcoString {
    const FILLERS: [&str; 13] = [
        "table",
        "view",
        "database",
        "if",
        "not",
        "exists",
        "external",
        "temporary",
        "overwrite",
        "into",
        "repair",
        "data",
        "local",
    ];
    let mut cursor = Cursor::new(text);
    let verb = name_of(cursor.text);
    cursor.advance();
    while FILLERS.iter().any(|word| cursor.eat(word)) {}
    if cursor.peek().at(".") && verb != "set" {
        cursor = cursor.peek().peek();
    }
    let is_name = matches!(cursor.token, Token::Word | Token::QuotedName | Token::Parameter);
    let title = [&verb, " ", &name_of(if is_name && verb != "set" { cursor.text } else { "" })].concat();
    title.chars().take(60).collect()
}
