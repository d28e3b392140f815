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
    Error syntax(cause, hint) "This is not HiveQL. {cause}" "To mend it: {hint}";
    Error misspelt(cause, meant) "This is not HiveQL. {cause}" "Write `{meant}`.";
    Kept parameter_is_syntax(parameter) "`{parameter}` stands for a part of the statement, and not for a value or a table." "Write that part out, and import the script again.";
    Kept unknown_table(column) "It is not known which table has `{column}`." "Give the tables' DDL with the script, or write the table's alias before the name.";
    Kept no_such_column(column) "No table here has `{column}`." "Check the name against the tables' DDL.";
    Kept columns_needed() "This needs all columns of a table, and they are not known." "Give the table's DDL with the script, or name the columns.";
    Kept unnamed_columns(function) "It is not known which columns `{function}` gives." "Name them after `AS`.";
    Kept column_counts(wanted, found) "The number of columns is {found}, where it must be {wanted}." "Hive refuses the statement too, unless a parameter holds a list.";
    Kept odd_subquery() "No join is sure to give the rows of this subquery." "Tie it to the outer query only by equalities in its WHERE, or write it as a join.";
    Kept hidden_column(column) "A table and its LATERAL VIEW both have `{column}`." "Give the view's column another name, or give the table's DDL with the script.";
    Kept later_query(name) "`{name}` is read before its WITH defines it." "Put each part of the WITH before those that read it.";
    Kept too_many_joins(limit) "The query joins more than {limit} tables." "Join them in several statements.";
    Kept too_many_columns(limit) "The query has more than {limit} columns." "The statement runs as it is written.";
    Guess guessed_table(table, columns) "These columns are taken to be those of `{table}`: {columns}." "If one is not, Hive refuses the query. The tables' DDL settles it.";
    Note written_out(variable) "The value of `{variable}` is written out where the script uses it." "Only a variable that is set once, to a plain value, becomes a parameter.";
    Note reads_files(table) "`{table}` is read from the files at its LOCATION." "The run fails if that folder is missing. An older table of this name plays no part.";

    // Pig Latin.
    Error expected_pig_type(found) "`{found}` is not a type." "Pig has `int`, `long`, `float`, `double`, `chararray`, `bytearray`, `boolean`, `datetime`, `bigdecimal`, `biginteger`, `tuple`, `bag` and `map`.";
    Error bad_escape() "This string has a `\\u` that is no character." "Give it four hexadecimal digits, or double the backslash.";
    Error expands_too_far(limit) "Parameters and macros add more than {limit} MB to this script." "Import it in parts.";
    Error macro_calls_itself(name) "The macro `{name}` calls itself." "Pig allows no recursion.";
    Kept macro_misfit(name, parameters, aliases) "This call does not fit the macro `{name}`. Its parameters: {parameters}. The aliases that it returns: {aliases}." "Pig will refuse it too. Check that the right file is imported.";
    Kept not_defined(name) "`{name}` is not defined here." "Check its spelling and letter case, and give the files that the script imports.";
    Kept no_such_field(name) "There is no field `{name}` here." "Check its spelling and letter case.";
    Kept ambiguous_field(name) "Several fields are named `{name}`." "Put an alias before it, as in `orders::id`.";
    Kept field_counts(found, wanted) "The number of fields here is {found}, and should be {wanted}." "Give each side the same fields.";
    Kept types_differ(found, wanted) "A value of type `{found}` stands where `{wanted}` is wanted." "Add a cast.";
    Kept value_needed(name) "What this statement does depends on the text of the parameter `{name}`." "Import the script again with a value for it.";
    Kept fields_unknown() "This needs fields that the script does not declare." "Name them with AS where they are loaded or made.";
    Kept flattened_unknown() "The fields that this FLATTEN gives are not declared." "Name them with AS.";
    Kept ragged_rows() "A line may have more or fewer parts than AS names, and Pig would pass them on." "Make the FLATTEN the last item, and give its fields types.";
    Kept scripted_function(name) "It is not known which file defines `{name}`." "Register each file under a name of its own, in a language that Pig has.";
    Kept names_written(class) "`{class}` writes the names of fields, and a workflow would change some." "Give each field a plain name with AS.";
    Kept rank_of_files() "This RANK numbers rows by their order in the files, which a workflow does not keep." "Rank by a field.";
    Kept order_lost(alias) "Components would lose the order of `{alias}`." "Sort it last.";
    Kept files_changed(command) "This needs a relation from before a `{command}` that names loaded files." "Load it again after the command.";
    Kept shared_chance() "This picks rows by chance, and a statement that is kept needs the same ones." "Store the rows, and load them where they are needed.";
    Kept too_intricate() "This is too large or too intricate for components." "The statement runs as it is written.";
    Guess guessed_parameter(name, data_type) "The parameter `{name}` is taken for a number of type `{data_type}`." "A run refuses any other value. For another, import the script again with it.";
    Note parameter_put_in(name) "The text of the parameter `{name}` is put in here." "To change it, import the script again with another value.";
    Note shell_parameter(name, command) "The parameter `{name}` came from the command `{command}`." "Give it a value, or a formula of the run date.";
    Note missing_import(path) "The imported file `{path}` is not given." "Give it with the script, for its macros, functions and defaults.";
    Note hint_left_out(hint) "`{hint}` is left out." "It changes no row.";
    Note relative_paths(name) "Relative paths lie in the folder that the parameter `{name}` names." "Give it Pig's working folder, which on a cluster is the user's home.";
    Note set_again(key) "`{key}` is set again." "The last value holds for the whole workflow.";
    Note dump_stored(alias, location) "The rows of `{alias}` are stored at `{location}` in place of a DUMP." "`drover run --show` prints the first of them.";
    Note only_noted(statement) "`{statement}` has no effect on any output." "It is kept as a note.";
}
