//! What the two MapReduce components share: their counts, settings and jars, and how rows reach a program and return.

use drover_protocol::{Code, Invocation, Program};
use ecow::EcoString;

use super::columns::{self, Columns};
use super::set::is_setting_name;
use crate::check::{Node, Place, Relation};
use crate::diagnostic::{Edit, Problem};
use crate::plan::{Format, Location, MapReduce, Op, Source, Storage, Target, lines};
use crate::spec::{Field, Shape};
use crate::syntax::is_class_name;
use crate::types::Family;
use crate::{Column, Type, hive};

pub const COLUMNS: Field = Field::new(
    "columns",
    "Columns",
    Shape::List(&Shape::Record(&[columns::NAME, columns::TYPE])),
    "The fields of its output's lines: the key's, then the value's.",
);
pub const MAPS: Field = Field::new("maps", "Maps", Shape::Count, "By default the size of the input decides.");
pub const REDUCES: Field = Field::new("reduces", "Reduces", Shape::Count, "By default the site's number, often 1.");
pub const SETTINGS: Field =
    Field::new("settings", "Settings", Shape::Map(&Shape::Argument), "What the job's `Configuration` holds.");
pub const JARS: Field = Field::new(
    "jars",
    "Extra jars",
    Shape::List(&Shape::Jar),
    "Libraries. A path with no scheme is a file of yours, and goes along with the job.",
)
.advanced();

/// Where a program finds each of its inputs, and puts its output.
pub struct Folders {
    pub inputs: Vec<Location>,
    pub output: Location,
}

impl Folders {
    pub fn of(node: &mut Node) -> Self {
        let (id, count) = (node.id, node.inputs.len());
        let plan = node.plan();
        let inputs = (1..=count).map(|number| plan.staging_folder(id, &format!("input{number}"))).collect();
        Self { inputs, output: plan.staging_folder(id, "output") }
    }
}

pub fn class_name(node: &mut Node, field: &'static str) -> Option<String> {
    let place = node.field(field);
    let class = place.text()?.trim().to_owned();
    // Java's names may have any letters.
    if !is_class_name(&class.replace(|c: char| c.is_alphabetic(), "x")) {
        node.report().add(place, Problem::bad_class_name(&class));
    }
    Some(class)
}

/// `None` while it is missing or holds an unbound parameter.
pub fn jar_path(node: &mut Node, place: Place) -> Option<String> {
    let path = place.is_set().then(|| node.template(place))??;
    (!node.is_open(&path)).then(|| path.trim().into())
}

/// A run with no arguments. `fill` gives the value of one of the node's settings.
pub fn invocation(
    node: &mut Node,
    folders: &Folders,
    mut fill: impl FnMut(&mut Node, Place) -> Option<EcoString>,
) -> Invocation {
    let plan = node.plan();
    let is_for_all = |set: usize, key: &str| plan.nodes[set].engine.is_none() && !key.starts_with("hive.");
    let shared = plan.session.settings.iter().filter(|(set, key, _)| is_for_all(*set, key));
    let mut settings = std::collections::BTreeMap::new();
    settings.extend(shared.map(|(_, key, value)| (key.into(), value.into())));
    for (key, place) in node.field("settings").entries() {
        if !is_setting_name(key.trim()) {
            node.report().add(place, Problem::bad_setting_name(key));
        }
        settings.extend(fill(node, place).map(|value| (key.trim().into(), value.into())));
    }
    let [maps, reduces] = ["maps", "reduces"].map(|field| node.count(node.field(field)));
    if maps == Some(0) {
        let place = node.field("maps");
        node.report().add_fixable(place, Problem::zero_maps(), Some(Edit::Remove));
    }
    Invocation {
        inputs: folders.inputs.iter().map(Location::to_string).collect(),
        output: node.field("columns").is_set().then(|| folders.output.to_string()),
        maps,
        reduces,
        settings,
        ..Invocation::default()
    }
}

/// Writes the inputs, runs the program, and gives the rows of its output.
pub fn lower(node: &mut Node, folders: Folders, code: Option<Code>, invocation: Invocation) -> Relation {
    let engine = node.field("engine");
    if engine.is_set() {
        let problem = Problem::no_effect("engine", "a program runs on MapReduce itself");
        node.report().add_fixable(engine, problem, Some(Edit::Remove));
    }
    for (index, folder) in folders.inputs.into_iter().enumerate() {
        write_input(node, index, folder);
    }
    let jars: Vec<_> = node.field("jars").items().map(|place| jar_path(node, place)).collect();
    let program = code.zip(jars.into_iter().collect()).map(|(code, jars)| Program { code, jars });
    node.push(Op::MapReduce(Box::new(MapReduce { program, invocation })), &[], Default::default());
    if node.field("columns").is_set() { read_output(node, folders.output) } else { Relation::lost() }
}

fn require_field(node: &mut Node, place: Place, column: &Column, can_guard: bool) {
    let data_type = &column.data_type;
    if !can_guard
        || data_type.holds(&mut |part| part.is(Family::INTERVAL))
        || data_type.depth() > hive::DEEPEST_TEXT_TYPE
    {
        node.report().add(place, Problem::no_field_of_line(&column.name, data_type));
    }
}

fn write_input(node: &mut Node, index: usize, folder: Location) {
    let (input, wires) = (&node.inputs[index].1, node.field("inputs"));
    node.require_all_columns(input.rest);
    let mut fields = Columns::with_capacity(input.width);
    for (position, column) in input.columns().iter().enumerate() {
        require_field(node, wires.item(index), column, hive::can_guard(&column.data_type, &Format::default()));
        let data_type = if column.data_type.is_vague() { &Type::String } else { &column.data_type };
        fields.add(column.name.clone(), lines::encoded(input.column(position).cast(data_type)), wires);
    }
    let storage = Storage::staging(folder, Format::default(), fields.list.iter().cloned().collect());
    let rows = node.project(input, fields.list, fields.exprs);
    node.output(&rows, Some(Target::overwriting(storage)));
}

fn read_output(node: &mut Node, folder: Location) -> Relation {
    let mut declared = Columns::with_capacity(0);
    declared.declare(node, node.field("columns"));
    let declared = declared.finish(node);
    for (column, place) in declared.list.iter().zip(&declared.places) {
        require_field(node, place.get("type"), column, true);
    }
    let storage = Storage::staging(folder, Format::default(), declared.list.iter().cloned().collect());
    let schema = storage.schema.clone();
    let mut rows = node.push(Op::Scan(Box::new(Source::of(storage, true))), &[], schema);
    // A program with no input has been given no stand-ins.
    if !node.inputs.is_empty() && declared.list.iter().any(|column| column.data_type.is(Family::TEXT)) {
        let values = (0..rows.width).map(|column| lines::decoded(rows.column(column))).collect();
        rows = node.project(&rows, declared.list, values);
    }
    Relation { rest: declared.rest, ..rows }
}
