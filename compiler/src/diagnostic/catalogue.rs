//! The words of every diagnostic. `{name}` stands for an argument.

use std::fmt::Display;

use super::Severity;

#[derive(Debug, PartialEq)]
pub struct Entry {
    name: &'static str,
    parameters: &'static [&'static str],
    pub severity: Severity,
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
pub struct Problem {
    entry: &'static Entry,
    arguments: Vec<String>,
}

impl Problem {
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

/// The help of a diagnostic that has a fix.
pub fn proposal(text: &str, problem: &Problem) -> String {
    format!("Did you mean `{text}`? {}", problem.help())
}

macro_rules! catalogue {
    ($($severity:ident $name:ident($($parameter:ident),*) $message:literal $help:literal;)*) => {
        pub static CATALOGUE: &[Entry] = &[$(Entry {
            name: stringify!($name),
            parameters: &[$(stringify!($parameter)),*],
            severity: Severity::$severity,
            message: $message,
            help: $help,
        }),*];

        #[allow(non_camel_case_types)]
        enum Position { $($name),* }

        impl Problem {$(
            #[cold]
            pub(crate) fn $name($($parameter: impl Display),*) -> Self {
                Self::new(&CATALOGUE[Position::$name as usize], &[$(&$parameter),*])
            }
        )*}
    };
}

catalogue! {
    // Files and links.
    Error broken_json(cause) "This is not valid JSON: {cause}." "Mend the file at that place.";
    Error not_a_workflow(version) "This is not a Drover workflow." "A workflow is a JSON object with `\"drover\": {version}`.";
    Error newer_file(version, known) "This workflow is in format {version}, from a newer Drover. This one reads format {known}." "Upgrade Drover to open it.";
    Error file_too_large(limit) "This workflow is larger than {limit} MB." "Split it into several.";
    Error not_a_link() "This link holds no workflow." "A share link has `#w1=` in it.";
    Error newer_link() "This link is from a newer Drover." "Upgrade Drover to open it.";
    Error damaged_link() "This link is cut off or damaged." "Copy all of it again, or ask for the workflow as a file.";
    Error too_many(what, limit) "There are more than {limit} {what}." "Split the workflow into several.";

    // Fields.
    Error unknown_field(name, known) "There is no field `{name}`." "The fields here are `{known}`.";
    Error missing_field(name) "`{name}` is missing." "Fill it in.";
    Error wrong_shape(wanted) "This must be {wanted}." "The reference shows each field's form.";
    Error empty_item() "This entry is empty." "Fill it in or remove it.";
    Error unknown_choice(typed, choices) "`{typed}` is not one of the choices." "They are {choices}.";
    Error bad_count(typed, most) "`{typed}` is not a count." "Give a whole number from 0 to {most}.";
    Error unknown_time_zone(name) "`{name}` is not a time zone." "Give a name such as `Asia/Shanghai`, or `UTC`.";
    Warning no_effect(field, reason) "`{field}` has no effect, since {reason}." "Remove it.";

    // The graph.
    Error unknown_kind(kind) "There is no component `{kind}`." "The reference lists the components.";
    Error bad_node_name(name) "`{name}` cannot name a node." "A name is not blank, and has no dot or line break.";
    Error unknown_node(name) "There is no node `{name}`." "Wire another node, or remove the name.";
    Error gives_no_rows(name) "`{name}` gives no rows." "A Set needs no wire, and a Script goes into `after`. A jar gives rows once it has `columns`.";
    Error unknown_output(name, known) "There is no output `{name}`." "The outputs of that node are `{known}`.";
    Error input_count(component, wanted, found) "{component} takes {wanted}, and has {found}." "Change its wires.";
    Error cycle(nodes) "These nodes wait for each other in a cycle: `{nodes}`." "Remove one of the wires or `after` entries between them.";
    Warning never_stored() "Nothing stores these rows, so a run does not compute them." "Wire the node to a Store, or remove it.";

    // Parameters.
    Error bad_parameter_name(name) "`{name}` cannot name a parameter." "Use letters, digits, `_`, `-` and `.`.";
    Error undeclared_parameter(name, known) "A value is given for `{name}`, which is not a parameter of this workflow." "Its parameters are `{known}`.";
    Error unknown_parameter(name) "There is no parameter `{name}`." "Declare it under `parameters`, or write `$${` for the text `${`.";
    Error unclosed_parameter() "This `${` is never closed." "A parameter ends with `}`, and `$${` is the text `${`.";
    Error parameter_misfit(name, value, wanted) "Parameter `{name}` has the value `{value}`, which does not fit {wanted}." "Change the value or the type. Dates are written `2024-01-31`.";
    Error bad_formula(fault) "This formula is broken: {fault}." "A formula is text with macros of the run date in it, such as `$[yyyyMMdd-1]`.";
    Error parameter_needed(name) "This needs the value of `{name}` when the script is written." "Give it a value, and keep only the other parameters.";
    Error parameter_in_parameter(name) "A parameter's value cannot use the parameter `{name}`." "Write its value out.";

    // Syntax.
    Error unexpected(found, wanted) "Found `{found}` where {wanted} should be." "Look for a missing operator, comma or bracket before it.";
    Error ends_early(wanted) "The text ends where {wanted} should follow." "Complete it.";
    Error unclosed_quote(quote) "This {quote} is never closed." "Close it. Inside text, a quote is written `\\'`.";
    Error stray_character(found) "`{found}` has no meaning here." "Remove it, or put it in quotes.";
    Error alias_in_expression() "`AS` cannot name a column here." "Put the name in the column's `name` field.";
    Error subquery() "A query cannot stand here." "Use a semi or an anti Join for IN and EXISTS. A query over a bag is written `(SELECT count(*) FROM bag)` or `ARRAY(SELECT ...)`.";
    Error too_deep(limit) "This is nested more than {limit} levels deep." "Compute it in several steps.";
    Error unknown_type(name) "There is no type `{name}`." "Types are Hive's, such as `int`, `string`, `varchar(20)` or `decimal(12,2)`.";
    Error number_out_of_range(number) "`{number}` is too large for its type." "Change the suffix: L is bigint, BD decimal and D double.";
    Error value_misfit(value, wanted) "`{value}` is not a valid {wanted}." "Dates are written `2024-01-31`, and timestamps `2024-01-31 23:59:00`.";
    Error misplaced_star() "`*` cannot stand here." "It is an output column by itself, or the argument of a function.";
    Warning doubled_quote() "Hive reads two quotes in a row as no character at all." "A quote inside text has a backslash before it.";
    Warning dropped_backslash(next) "Hive drops this backslash, and leaves only `{next}`." "Two backslashes give one.";
    Warning double_quoted_column(name) "Double quotes make this the text \"{name}\", not the column." "A name goes in backticks, and text in single quotes.";

    // Names.
    Error unknown_column(name, known) "There is no column `{name}`." "The columns here are `{known}`.";
    Error ambiguous_column(name, left, right) "`{name}` is ambiguous: it may be from `{left}` or from `{right}`." "Put the input's name and a dot before it.";
    Error unknown_qualifier(name, known) "`{name}` is neither an input of this node nor a column." "A qualifier here is `{known}`.";
    Error right_side_of_semi_join(name, side) "`{name}` is from `{side}`, the right side, which a semi or an anti join uses only in `on`." "Use an inner or a left join to take its columns.";
    Error unknown_struct_field(name, owner) "{owner} has no field `{name}`." "Only a struct has fields.";
    Error duplicate_column(name) "There are two columns named `{name}`." "Give one another name, or leave it out. A Join keeps a name once only if `on` equates the two.";
    Error name_needed(expression) "The column `{expression}` needs a name." "Fill in `name`, or in a query write it after AS.";
    Error no_columns() "No column is left." "Keep at least one.";
    Error columns_needed(read) "This needs all columns of `{read}`, which declares none." "Declare them in that Read, or name the ones to keep.";

    // Types.
    Error wrong_type(what, wanted, found) "{what} must be {wanted}, not {found}." "Cast it, or use another value.";
    Error operand_types(operator, left, right) "`{operator}` does not work on {left} and {right}." "Cast one side. For dates, see `date_add`, `datediff` and INTERVAL.";
    Error cannot_compare(left, right) "{left} cannot be compared with {right}." "Cast one side. A date is written `DATE '2024-01-31'`.";
    Error unsafe_comparison(left, right) "Hive refuses to compare {left} with {right}, since digits could be lost." "Give both sides one type.";
    Error cannot_cast(from, to) "{from} cannot be cast to {to}." "Between numbers and timestamps, use `unix_timestamp` and `from_unixtime`.";
    Error column_cannot_cast(name, from, to) "Column `{name}` is {from}, which cannot be cast to {to}." "Change the declared type, or convert it in a Select before.";
    Error branch_types(first, second) "One result is {first} and another is {second}." "Cast them to one type.";
    Error map_as_key(what, found) "{what} cannot use {found}, since maps have no order." "Use one of the map's values.";
    Error complex_not_allowed(what, found) "{what} cannot be {found}." "Use a number, text, a date or a boolean.";
    Warning condition_not_boolean(found) "This condition is {found}, which Hive casts to boolean." "Write a comparison.";
    Warning compared_with_null() "A comparison with NULL is never true." "Test with IS NULL or IS NOT NULL.";
    Warning never_equal(text, wanted) "`{text}` is no {wanted}, so this comparison is always null." "Dates are written `2024-01-31`, and numbers `1234.5`.";

    // Functions.
    Error argument_count(name, found, usage) "`{name}` does not take {found} arguments." "It is called as `{usage}`.";
    Error argument_types(name, found, usage) "The arguments of `{name}` do not go together: {found}." "It is called as `{usage}`.";
    Error constant_needed(position, name) "Argument {position} of `{name}` must be a constant." "Write the value out, or use a parameter.";
    Error distinct_in_scalar(name) "`{name}` is not an aggregate, so it takes no DISTINCT." "Remove DISTINCT.";
    Error misplaced_aggregate(call) "`{call}` is an aggregate, which cannot stand here." "Aggregates belong in a Group By's `columns` and `having`, or in a query over a bag such as `(SELECT sum(qty) FROM lines)`.";
    Error nested_aggregate(call) "`{call}` is an aggregate inside an aggregate." "Use two Group By nodes, one after the other.";
    Error misplaced_within_group() "WITHIN GROUP cannot follow this." "It follows `percentile_cont(fraction)` or `percentile_disc(fraction)`.";
    Error table_function(name) "`{name}` gives rows, and not one value." "Use an Explode node, or for JSON and addresses `get_json_object` and `parse_url`.";
    Error bad_function_name(name) "`{name}` cannot name a function." "Use letters, digits and underscores.";
    Error function_exists(name) "There is already a function `{name}`." "Choose another name.";
    Error broken_regex(fault) "This regular expression is broken: {fault}." "To match such a character itself, put two backslashes before it.";
    Error broken_date_pattern(letter) "`{letter}` has no meaning in a date pattern." "Patterns are Java's, such as `yyyy-MM-dd HH:mm:ss`. Plain letters go in single quotes.";
    Warning unknown_function(name) "`{name}` is not a built-in function, so its call is not checked." "Declare it in a Set node. Until then, a Store takes its result as text.";
    Warning lone_metacharacter(pattern) "This is a regular expression, in which `{pattern}` matches everywhere." "To match the character itself, put two backslashes before it.";
    Warning doubtful_date_pattern(typed, meant) "`{typed}` is seldom meant here: `YYYY` is the week's year, `DD` the day of the year, and `mm` the minute." "The usual letters are `{meant}`.";
    Warning doubtful_time_zone(name) "`{name}` does not look like a time zone, and Hive takes an unknown one for UTC." "Give a name such as `Asia/Shanghai`.";

    // Windows and totals.
    Error window_needed(name) "`{name}` needs a window." "Use it in a Window node, or in a Select with OVER (ORDER BY ...) after it.";
    Error misplaced_window() "OVER cannot stand here." "It belongs in the columns of a Select or a Window, and not inside another call with OVER.";
    Error no_window_function(call) "`{call}` takes no OVER." "OVER follows an aggregate, or a function such as `rank` or `lag`.";
    Error distinct_in_frame() "An aggregate with DISTINCT works only on whole partitions." "Leave out the order and the frame.";
    Error empty_frame() "This frame ends before it starts." "Swap its bounds.";
    Error range_needs_key() "A RANGE with a distance needs just one sort key, which is a number or a date." "Sort by one such key, as `unix_timestamp(t)` is, or count ROWS.";
    Error range_beside_row() "Hive takes the wrong rows for a RANGE with a distance that is unbounded or leaves out the current row." "End it at CURRENT ROW and subtract `RANGE CURRENT ROW`, count ROWS, or join.";
    Error misplaced_grouping() "`grouping` cannot stand here." "It belongs in a Group By that has a `grouping`.";
    Error not_a_key(text) "`{text}` is not one of the keys." "Write it as `keys` does, or add it there.";
    Error key_in_no_set() "No grouping set has this key." "Add it to one, or remove it.";
    Error repeated_set() "This grouping set is there twice." "Remove one.";

    // Bags.
    Error misplaced_query(place) "A query over a bag cannot stand {place}." "Compute it in a Select before, or Explode the bag.";
    Error query_gives_many() "This query may give many values, and one is wanted." "Select one expression of aggregates such as `max`, with no DISTINCT, ORDER BY or LIMIT. `ARRAY(SELECT ...)` gives them all.";
    Error item_outside_aggregate(name) "`{name}` differs from item to item, and is not inside an aggregate." "Write an aggregate such as `max({name})`.";
    Error key_not_selected(key) "With DISTINCT, `{key}` must be selected to be sorted by." "Select it, or sort in a second query over this one.";
    Error type_needed() "The type of this is not known, so neither are its items." "Declare the column in its Read, or the function in a Set.";
    Error key_counts(first, count, input, found) "The number of keys is {count} for `{first}`, but {found} for `{input}`." "Give each input as many, in the same order.";
    Error more_entries_than_inputs(found, inputs) "There are {found} entries for {inputs} inputs." "Give one for each input, in their order.";
    Error name_count(found, wanted, usual) "The number of names is {found}, and that of an item's columns {wanted}." "Give one for each of `{usual}`, or none.";
    Error bad_class_name(name) "`{name}` cannot name a Java class." "Give its full name, such as `org.example.ByRegion`.";

    // Components.
    Error ungrouped_column(name) "`{name}` is neither a key nor inside an aggregate." "Add it to `keys`, or write an aggregate such as `max({name})`.";
    Error key_is_output(name) "`{name}` stands for an output column, and keys see only the input's." "Repeat the column's expression.";
    Error join_needs_condition(kind) "This {kind} join has no `on`." "Give the condition that pairs the rows, or choose the type `cross`.";
    Error aliases_needed(name) "`{name}` is on both sides of this join." "Give two `aliases` to tell the sides apart.";
    Error bad_aliases() "`aliases` must be two different names." "Give one for the left input and one for the right.";
    Warning one_sided_join() "This condition reads only one input, so each row that meets it pairs with every row of the other." "Compare a column of each side.";
    Error conflicting_sorts(first, second) "`{first}` and `{second}` cannot go together." "Use `orderBy` alone, `clusterBy` alone, or `distributeBy` with `sortBy`.";
    Error no_such_position(position, count) "There is no column {position}: the input has {count}." "Name the column.";
    Error union_lacks_column(input, name, hint) "The input `{input}` has no column `{name}`.{hint}" "Add or drop it in a Select before the union, or declare the union's `columns`.";
    Error union_types(name, first, second, input) "Column `{name}` is {first}, but {second} in `{input}`." "Declare the union's `columns`, to cast it.";
    Error strict_order() "In strict mode Hive refuses an `orderBy` without a limit." "Add a Limit after it, or use `sortBy`.";
    Error strict_cross_join() "In strict mode Hive refuses a cross join, and any join that equates nothing." "Equate a column of each side, or leave strict mode.";
    Error strict_partitions(key) "In strict mode Hive refuses to read all partitions." "Add a Where on `{key}` after this Read.";
    Warning all_partitions(key) "Nothing filters the partitions of this Read, so every run reads them all." "Add a Where on `{key}` after it, or set `allPartitions` if that is meant.";
    Error bad_output_name(name) "`{name}` cannot name an output." "Each output has a name of its own, with no dot or line break.";
    Error second_rest() "Another output already takes the rest." "Give this one a condition.";
    Error bad_fraction(typed) "`{typed}` is not a fraction." "Give a number from 0 to 1, such as 0.05 for 5%.";
    Error unsafe_in_script(value) "The value `{value}` could change the statements around it." "Outside quotes a value has only letters, digits and `_ - . /`. Inside them it has no quote, backslash, `$` or line break.";
    Error bad_setting_name(name) "`{name}` cannot name a setting." "Use letters, digits, `_`, `-` and `.`.";
    Error unquotable(text) "A script cannot hold `{text}` here, since SET, ADD and DFS have no quoting." "Leave out `;`, `--`, `${`, line breaks and unpaired quotes, and spaces in a path.";
    Error conflicting_settings(name, earlier) "Another Set node gives `{name}` the value `{earlier}`." "Settings hold for the whole workflow: keep one.";

    // Engines.
    Error hive_lacks(version, what) "Hive {version} cannot give Hive 4.0's result for {what}." "Write this another way, or run it on a newer Hive and name that in `hiveVersion`.";
    Error pig_refuses(what, why) "Pig cannot give Hive's result for {what}: {why}." "Give this node or the workflow the engine `hive`, or write this another way.";
    Warning hint_left_out(hint, why) "`{hint}` is left out, since {why}." "The rows are the same without it.";

    Error cannot_hand_over(name, from, found, why) "Column `{name}` of `{from}` is {found}, which cannot pass to this node: {why}." "Convert it or leave it out in a Select before, or give both nodes one engine.";
    Error type_to_hand_over(name, from) "Column `{name}` of `{from}` passes from one step to another, so its type must be known." "Declare the column in its Read or the function in a Set, or cast the value.";

    // MapReduce.
    Error bad_source_name(name) "`{name}` cannot name a Java source." "Name it after its public class, such as `WordMapper.java`.";
    Error folder_not_passed(name) "The jar is never told of `{name}`." "Put it in `args` or `settings`, where the program expects that folder.";
    Error no_such_input(name, count) "There is no `{name}`, as the number of this node's inputs is {count}." "Wire another input, or write the path out.";
    Error no_field_of_line(name, found) "Column `{name}` is {found}, which cannot be a field of a program's lines." "Pass it as text, or Explode it first.";
    Error zero_maps() "A job cannot have 0 maps." "Leave `maps` out, and the size of the input decides.";
    Error reducer_never_runs() "With 0 `reduces` the reducer would never run." "Remove the reducer, or ask for 1 or more.";
    Warning output_unused() "Nothing stores these rows. The program runs, and its output is removed." "Wire the node to a Store, or remove it.";

    // Tables and files.
    Error needs_table_or_location() "There is neither a `table` nor a `location`." "Give one, or both.";
    Error bad_table_name(name) "`{name}` cannot name a table." "Write `name` or `database.name`, with letters, digits and underscores.";
    Error bad_table_column(name) "`{name}` cannot name a partition key, or a column of a table, of ORC or of Parquet." "Use letters, digits and underscores.";
    Error bad_location(path) "`{path}` is not a full path to a folder or a file." "Begin it with `/` or a scheme such as `hdfs://`.";
    Error hidden_location() "Hadoop does not read a file or a folder whose name begins with `_` or `.`." "Rename it.";
    Error misplaced_glob() "This location cannot have the wildcards `*`, `?`, `[` or `{`." "Only a Read with no external table and no partition keys takes a glob.";
    Error separators_clash(what) "With {what} as it is, the fields could not be told apart." "Separators and the escape differ from each other and from line breaks, the escape and the inner separators are ASCII, the escape is no letter or digit, and the null text holds no separator.";
    Error wide_encoding(name) "Hadoop cannot find the lines of {name} text." "Save the files as UTF-8.";
    Error number_marks_clash() "With these decimal and group separators, numbers could not be read." "They differ from each other, and are no letters, digits or signs.";
    Error bad_date_format(fault) "This is no format of a date: {fault}." "Its letters are `yyyy yy MMMM MMM MM dd HH hh mm ss SSS a`. Other letters go in single quotes.";
    Error not_pig_storage() "Only plain `delimited` files can be read as Pig reads them." "Take away the `table` and the settings for untidy files, or choose another way.";
    Error unknown_on_hive() "Only Pig has values of type `unknown`." "Give a type of Hive's, or run this node on Pig.";
    Error needs_text_files() "This works only on the lines of files: `delimited`, `csv` or `json` at a `location`." "Remove it, and convert or test the values in a Select.";
    Error format_lacks_type(name, found) "Column `{name}` is {found}, which this format cannot hold." "Use text for it, with `split` or `concat_ws`, or use plain delimited text, JSON, ORC or Parquet.";
    Error table_lacks_format() "A table cannot be filled with quotes, a header, an encoding, or such separators." "Give only a `location`. A Read after this Store can define a table over the files.";
    Error cannot_go_together(field, other) "{other} cannot go together with `{field}`." "Change one of the two.";
    Error interval_not_stored(name) "Column `{name}` is an interval, which a table cannot hold." "Cast it to string.";
    Error escape_needed(name, found) "The values inside column `{name}`, {found}, could be mistaken for separators or nulls." "Give the format the escape `\\`, keep the null text `\\N`, and use separators that no number or date holds.";
    Error only_partition_keys() "Every column is a partition key, so the files would hold nothing." "Keep at least one other column.";
    Error empty_partition_value() "This value would read back as null." "Give a value that is not empty, or remove `value` to take it from the rows.";
    Error store_overlaps_source(target, read) "Writing `{target}` could destroy what `{read}` reads." "Store somewhere else. To read what this node stores, name it in that Read's `after`.";
    Error stores_overlap(target, other) "`{target}` overlaps what `{other}` writes." "Store somewhere else, or in different static partitions, or join the rows with a Union All.";
}
