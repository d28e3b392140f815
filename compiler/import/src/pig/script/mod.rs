//! Reads a script: its statements, with parameters, macros and IMPORTs worked out. A fault spoils only its statement.

pub mod ast;
mod expressions;
mod lexer;
pub mod parameters;
mod parser;
pub mod split;
mod statements;

use std::ops::Range;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use crate::limits;
use crate::report::{Finding, Level};
use crate::source::{Place, Sources};
use ast::{Name, Step};
use lexer::{Kind, Token, tokens};
use parameters::{Context, Filled, Parameters, template};
use parser::{Fault, Parser};
use split::{Form, Piece, Splitter, first_word, is_word};

/// A statement that stands in the script or in a file that it imports.
#[derive(Default)]
pub struct Statement {
    pub place: Place,
    pub comments: Vec<String>,
    /// As a `script` node would hold it.
    pub text: String,
    /// With those of the macros that it calls.
    pub steps: Vec<Step>,
    /// The aliases, functions and macros that it gives a meaning.
    pub defines: Vec<Name>,
    /// The earlier statements that define a word of it.
    pub needs: Vec<usize>,
    pub fault: Option<(Place, Finding)>,
    /// Whether any statement that is kept as it is written may need it.
    pub is_preamble: bool,
}

#[derive(Default)]
pub struct Script {
    /// The comments at its top and its end.
    pub note: Vec<String>,
    pub statements: Vec<Statement>,
    pub parameters: Parameters,
    pub remarks: Vec<(Place, Finding)>,
}

struct Macro {
    statement: usize,
    parameters: Vec<Name>,
    returned: Vec<Name>,
    file: usize,
    body: Range<usize>,
    /// The aliases that it assigns for itself.
    locals: Vec<Name>,
    words: Vec<Name>,
}

type Arguments = HashMap<Name, String>;
type Read<T = ()> = Result<T, (Place, Finding)>;

struct Reader<'a> {
    sources: &'a Sources<'a>,
    script: Script,
    macros: HashMap<Name, Rc<Macro>>,
    /// The statement that last defined each name.
    definers: HashMap<Name, usize>,
    imported: HashSet<usize>,
    /// The macros that are being expanded.
    calls: Vec<Name>,
    last_alias: Name,
    /// How much more text parameters and macros may make.
    room: usize,
}

/// `Err` is a limit that the script is past.
pub fn read(sources: &Sources, given: &[(String, String)]) -> Read<Script> {
    let (script, macros, definers, imported, calls, last_alias) = Default::default();
    let room = sources.bytes() + limits::EXPANSION_BYTES;
    let mut reader = Reader { sources, script, macros, definers, imported, calls, last_alias, room };
    for (name, value) in given.iter().rev() {
        reader.script.parameters.define(name, Some(value.replace(parameters::is_mark, "")), false);
    }
    reader.file(0, 0).map(|()| reader.script)
}

/// The aliases that a statement assigns, as far as its tokens tell.
fn targets(tokens: &[Token]) -> Vec<Name> {
    let is_target = |pair: &&[Token]| {
        pair[0].kind == Kind::Word && ["=", "if", "otherwise"].iter().any(|it| pair[1].text.eq_ignore_ascii_case(it))
    };
    tokens.windows(2).filter(is_target).map(|pair| pair[0].text.into()).collect()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    let is_name = |token: &Token| token.kind == Kind::Word;
    tokens(text).into_iter().filter(is_name).map(|token| token.text)
}

impl Reader<'_> {
    fn file(&mut self, file: usize, depth: usize) -> Read {
        let text = &*self.sources.files[file].text;
        if let Some((byte, mark)) = text.char_indices().find(|(_, c)| parameters::is_mark(*c)) {
            return Err((Place { file, byte }, Finding::expected_value(mark.escape_unicode())));
        }
        self.imported.insert(file);
        let (mut splitter, mut waiting, mut is_first) = (Splitter::new(text, 0..text.len()), Vec::new(), true);
        for piece in splitter.by_ref() {
            let apart = if std::mem::take(&mut is_first) { piece.apart } else { 0 };
            // The comments of an imported file stay in it.
            if file == 0 {
                self.script.note.extend(piece.comments[..apart].iter().map(|it| it.to_string()));
                waiting.extend(piece.comments[apart..].iter().map(|it| it.to_string()));
            }
            let place = Place { file, byte: piece.range.start };
            let mut statement = Statement { place, ..Statement::default() };
            let outcome = self.top_level(&piece, &mut statement, depth);
            self.calls.clear();
            for name in std::mem::take(&mut self.script.parameters.put_in) {
                self.script.remarks.push((place, Finding::parameter_put_in(name)));
            }
            statement.fault = outcome.err();
            match &statement.fault {
                Some(fault) if self.room == 0 => return Err(fault.clone()),
                None if statement.text.is_empty() => {}
                _ => self.add(Statement { comments: std::mem::take(&mut waiting), ..statement }),
            }
        }
        self.script.note.extend(waiting);
        self.script.note.extend(splitter.comments.iter().filter(|_| file == 0).map(|it| it.to_string()));
        Ok(())
    }

    fn add(&mut self, mut statement: Statement) {
        statement.needs.sort_unstable();
        statement.needs.dedup();
        let index = self.script.statements.len();
        self.definers.extend(statement.defines.iter().map(|name| (name.clone(), index)));
        self.script.statements.push(statement);
    }

    fn fill(&mut self, raw: &str, place: Place, arguments: &Arguments, context: Context) -> Read<Filled> {
        // Each statement costs some room, so that macros of empty ones end too.
        const LEAST: usize = 16;
        let filled = self.script.parameters.fill(raw, place.byte, arguments, context, self.room);
        let cost = |filled: &Filled| filled.text.len() + if self.calls.is_empty() { 0 } else { LEAST + raw.len() };
        self.room = filled.as_ref().map_or(0, |filled| self.room.saturating_sub(cost(filled)));
        filled.filter(|_| self.room > 0).ok_or((place, Finding::expands_too_far(limits::EXPANSION_BYTES >> 20)))
    }

    fn top_level(&mut self, piece: &Piece, statement: &mut Statement, depth: usize) -> Read {
        let place = statement.place;
        let raw = &self.sources.files[place.file].text[piece.range.clone()];
        let context = match &piece.form {
            Form::Directive => return self.directive(raw, place).inspect_err(|_| statement.text = raw.into()),
            Form::Macro(body) => return self.define_macro(raw, body.clone(), statement),
            Form::Command => Context::Command,
            Form::Latin => Context::Latin,
        };
        let filled = self.fill(raw, place, &Arguments::default(), context)?;
        statement.text = template(filled.text.trim()) + ";";
        statement.needs = words(&filled.text).filter_map(|word| self.definers.get(word).copied()).collect();
        if filled.text.contains('@') || filled.text.trim().eq_ignore_ascii_case("dump") {
            statement.needs.extend(self.definers.get(&self.last_alias));
        }
        let steps = self.parse(&filled, context, place);
        statement.defines = match &steps {
            Ok(steps) => steps.iter().flat_map(Step::defines).collect(),
            Err(_) => targets(&tokens(&filled.text)),
        };
        let steps = steps?;
        match &steps[..] {
            [Step::Import(path)] => return self.import(path, statement, depth),
            [Step::Functions(..)] => statement.is_preamble = true,
            _ => {}
        }
        if let [.., Step::Assign(name, _)] = &steps[..] {
            // A statement that does not read the alias that it assigns does not need its old meaning.
            if words(&filled.text).filter(|word| word == name).count() == 1 && !filled.text.contains('@') {
                let old = self.definers.get(name).filter(|&&old| self.script.statements[old].defines.len() == 1);
                statement.needs.retain(|need| Some(need) != old);
            }
        }
        self.expand(steps, statement)
    }

    fn parse(&mut self, filled: &Filled, context: Context, place: Place) -> Read<Vec<Step>> {
        if context == Context::Command {
            return Ok(vec![statements::command(&filled.text, &self.last_alias)]);
        }
        let tokens = tokens(&filled.text);
        let mut parser = Parser::new(&tokens, self.last_alias.clone());
        let located = |Fault { at, finding }| (Place { byte: filled.source_of(at), ..place }, finding);
        let steps = parser.statement().map_err(located)?;
        self.script.remarks.extend(parser.hints.iter().map(|hint| (place, Finding::hint_left_out(hint))));
        if let Some(Step::Assign(alias, _)) = steps.last() {
            self.last_alias = alias.clone();
        }
        Ok(steps)
    }

    fn directive(&mut self, raw: &str, place: Place) -> Read {
        let word = first_word(&raw[1..]);
        let overrides = word.eq_ignore_ascii_case("declare");
        let rest = raw[1 + word.len()..].trim();
        let (name, value) = (first_word(rest), rest[first_word(rest).len()..].trim());
        if !overrides && !word.eq_ignore_ascii_case("default") {
            return Err((place, Finding::unknown_statement(&raw[..=word.len()])));
        } else if name.is_empty() || value.is_empty() {
            return Err((place, Finding::expected("%default NAME VALUE", raw)));
        }
        let inside = |quote: char| value.strip_prefix(quote)?.strip_suffix(quote);
        if let Some(command) = inside('`') {
            self.script.remarks.push((place, Finding::shell_parameter(name, command)));
            self.script.parameters.define(name, None, false);
            return Ok(());
        }
        let value = inside('\'').or(inside('"')).unwrap_or(value);
        let value = self.fill(value, place, &Arguments::default(), Context::Command)?.text;
        if !self.script.parameters.define(name, Some(value), overrides) {
            self.script.parameters.put_in.push(name.into());
        }
        Ok(())
    }

    fn import(&mut self, path: &str, statement: &mut Statement, depth: usize) -> Read {
        let path = self.script.parameters.resolved(path).unwrap_or_else(|| template(path));
        let shared = |name: &str| {
            let pairs = name.rsplit(['/', '\\']).zip(path.rsplit('/'));
            pairs.take_while(|(own, wanted)| own == wanted).count()
        };
        let files = self.sources.files.iter().enumerate().skip(1).rev();
        match files.map(|(file, source)| (shared(source.name), file)).max_by_key(|(shared, _)| *shared) {
            Some((1.., _)) if depth >= limits::NESTING => Err((statement.place, Finding::too_deep(limits::NESTING))),
            Some((1.., file)) => {
                statement.text.clear();
                if self.imported.contains(&file) { Ok(()) } else { self.file(file, depth + 1) }
            }
            _ => {
                self.script.remarks.push((statement.place, Finding::missing_import(&path)));
                statement.is_preamble = true;
                Ok(())
            }
        }
    }

    fn define_macro(&mut self, raw: &str, body: Range<usize>, statement: &mut Statement) -> Read {
        let (place, source) = (statement.place, &*self.sources.files[statement.place.file].text);
        statement.text = raw.replace("${", "$${") + ";";
        let head = self.fill(&source[place.byte..body.start], place, &Arguments::default(), Context::Latin)?;
        let located = |Fault { at, finding }| (Place { byte: head.source_of(at), ..place }, finding);
        let (name, parameters, returned) =
            Parser::new(&tokens(&head.text), Name::new()).macro_head().map_err(located)?;

        // What is put in for the definition's own text counts only if that is kept.
        let own = parameters.iter().chain(&returned).map(|name| (name.clone(), format!("${name}"))).collect();
        let put_in = self.script.parameters.put_in.len();
        let text = self.fill(raw, place, &own, Context::Latin)?.text;
        self.script.parameters.put_in.truncate(put_in);
        statement.text = template(&text) + ";";

        let assigned = |piece: Piece| {
            let tokens = tokens(&source[piece.range]);
            let is_split = tokens[0].text.eq_ignore_ascii_case("split");
            targets(&tokens[..if is_split { tokens.len() } else { tokens.len().min(2) }])
        };
        let mut locals: Vec<Name> = Splitter::new(source, body.clone()).flat_map(assigned).collect();
        locals.sort_unstable();
        let (words, index) = (words(&text).map(Name::from).collect(), self.script.statements.len());
        let definition = Macro { statement: index, parameters, returned, file: place.file, body, locals, words };
        self.macros.insert(name, definition.into());
        Ok(())
    }

    /// Adds the steps to the statement, with those of a macro in place of its call.
    fn expand(&mut self, steps: Vec<Step>, statement: &mut Statement) -> Read {
        for step in steps {
            match step {
                Step::Macro { name, arguments, targets } => self.call(name, arguments, targets, statement)?,
                step => statement.steps.push(step),
            }
        }
        Ok(())
    }

    fn call(&mut self, name: Name, values: Vec<String>, targets: Vec<Name>, statement: &mut Statement) -> Read {
        let at = statement.place;
        let called = self.macros.get(&name).cloned().ok_or_else(|| (at, Finding::not_defined(&name)))?;
        statement.needs.push(called.statement);
        if self.calls.contains(&name) {
            return Err((at, Finding::macro_calls_itself(name)));
        } else if self.calls.len() >= limits::NESTING {
            return Err((at, Finding::too_deep(limits::NESTING)));
        }
        self.room = self.room.saturating_sub(called.body.len()).max(1);
        statement.needs.extend(called.words.iter().filter_map(|word| self.definers.get(word)));
        if values.len() != called.parameters.len() || targets.len() != called.returned.len() {
            return Err((at, Finding::macro_misfit(name, called.parameters.len(), called.returned.len())));
        }
        let passed: Vec<String> = values.into_iter().chain(targets.iter().map(Name::to_string)).collect();
        // Pig hides a macro's own aliases from its caller, but for those that bear the name of an argument.
        let is_assigned = |name: &Name| targets.contains(name) || called.locals.binary_search(name).is_ok();
        let assigned: Vec<Name> = passed.iter().map(Name::from).filter(is_assigned).collect();
        if self.calls.is_empty() {
            statement.defines.clone_from(&assigned);
        }
        let arguments = called.parameters.iter().chain(&called.returned).cloned().zip(passed).collect();

        self.calls.push(name);
        statement.steps.push(Step::Enter);
        let source = &*self.sources.files[called.file].text;
        for piece in Splitter::new(source, called.body.clone()) {
            let place = Place { file: called.file, byte: piece.range.start };
            let context = match piece.form {
                Form::Command => Context::Command,
                Form::Latin => Context::Latin,
                _ => return Err((place, Finding::no_component(first_word(&source[piece.range])))),
            };
            let filled = self.fill(&source[piece.range], place, &arguments, context)?;
            let steps = self.parse(&filled, context, place)?;
            self.expand(steps, statement)?;
        }
        statement.steps.push(Step::Leave(assigned));
        self.calls.pop();
        Ok(())
    }
}

impl Step {
    fn defines(&self) -> Vec<Name> {
        match self {
            Self::Assign(name, _) | Self::Define(name, _) | Self::Assert { input: name, .. } => vec![name.clone()],
            Self::Split { outputs, .. } => outputs.iter().map(|(name, _)| name.clone()).collect(),
            Self::Macro { targets, .. } => targets.clone(),
            _ => Vec::new(),
        }
    }
}

impl Statement {
    /// Whether running it does more than give a name a meaning.
    pub fn has_effect(&self) -> bool {
        let is_effect = |step: &Step| matches!(step, Step::Store { .. } | Step::Dump(_) | Step::Shell(..));
        let is_unread = || self.text.split(|c| !is_word(c)).any(|word| word.eq_ignore_ascii_case("store"));
        self.steps.iter().any(is_effect) || self.fault.is_some() && (self.defines.is_empty() || is_unread())
    }

    pub fn is_broken(&self) -> bool {
        self.fault.as_ref().is_some_and(|(_, finding)| finding.entry().level == Level::Error)
    }
}
