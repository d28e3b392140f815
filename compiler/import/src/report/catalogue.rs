//! The words of every remark. `{name}` stands for an argument, which is the script's own text and never English.

use std::fmt::Display;

use super::Level;

#[derive(Debug, PartialEq)]
pub struct Entry {
    name: &'static str,
    parameters: &'static [&'static str],
    pub level: Level,
    pub message: &'static str,
    pub help: &'static str,
}

impl Entry {
    pub fn code(&self) -> String {
        self.name.replace('_', "-")
    }
}

/// An entry of the catalogue and its arguments.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    entry: &'static Entry,
    arguments: Vec<String>,
}

impl Finding {
    fn new(entry: &'static Entry, arguments: &[&dyn Display]) -> Self {
        const LONGEST: usize = 300;
        let clipped = |text: String| match text.char_indices().nth(LONGEST) {
            Some((end, _)) => format!("{}…", &text[..end]),
            None => text,
        };
        Self { entry, arguments: arguments.iter().map(|argument| clipped(argument.to_string())).collect() }
    }

    pub fn entry(&self) -> &'static Entry {
        self.entry
    }

    pub fn code(&self) -> String {
        self.entry.code()
    }

    pub fn message(&self) -> String {
        self.fill(self.entry.message)
    }

    pub fn help(&self) -> String {
        self.fill(self.entry.help)
    }

    fn fill(&self, template: &str) -> String {
        let mut pieces = template.split('{');
        let mut text = pieces.next().unwrap_or("").to_string();
        for piece in pieces {
            let known = |(name, rest)| Some((self.entry.parameters.iter().position(|it| *it == name)?, rest));
            match piece.split_once('}').and_then(known) {
                Some((index, rest)) => text.extend([self.arguments[index].as_str(), rest]),
                None => text.extend(["{", piece]),
            }
        }
        text
    }
}

macro_rules! catalogue {
    ($($level:ident $name:ident($($parameter:ident),*) $message:literal $help:literal;)*) => {
        pub static CATALOGUE: &[Entry] = &[$(Entry {
            name: stringify!($name),
            parameters: &[$(stringify!($parameter)),*],
            level: Level::$level,
            message: $message,
            help: $help,
        }),*];

        #[allow(non_camel_case_types)]
        enum Position { $($name),* }

        impl Finding {$(
            #[cold]
            pub(crate) fn $name($($parameter: impl Display),*) -> Self {
                Self::new(&CATALOGUE[Position::$name as usize], &[$(&$parameter),*])
            }
        )*}
    };
}

catalogue! {
    // Both languages.
    Error too_large(limit) "The script and its files are larger than {limit} MB." "Import it in parts.";
    Error too_deep(limit) "This is nested more than {limit} levels deep." "Give a part of it a statement of its own.";
    Error expected(wanted, found) "`{found}` cannot stand here." "Write `{wanted}`, or look for a missing comma, bracket or semicolon before it.";
    Error expected_name(found) "`{found}` is not a name." "A name must stand here.";
    Error expected_value(found) "`{found}` is not a value." "A column, a constant or a call must stand here.";
    Error unknown_statement(found) "No statement begins with `{found}`." "Check its spelling, and the semicolon before it.";
    Error unclosed(opening) "This `{opening}` is never closed." "Close it.";
    Kept no_component(what) "No component does what `{what}` does." "The statement runs as it is written.";
    Kept refused(cause) "As components, this would not pass the check: {cause}" "The statement runs as it is written.";
    Housekeeping housekeeping(what) "`{what}` is not a query." "It runs as it is written, in its place.";
    Guess guessed_columns(source, columns) "The columns of `{source}` are taken from their use: {columns}." "Check them, and add their types.";

    // HiveQL.

    // Pig Latin.
}
