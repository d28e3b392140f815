use drover_protocol::Code;
use ecow::EcoString;

use super::Component;
use super::map_reduce::{self, Folders};
use crate::Value;
use crate::check::{Node, Place, Relation};
use crate::diagnostic::{Problem, Span};
use crate::spec::{Field, Shape};
use crate::syntax::strings::{Piece, pieces};

pub static MAP_REDUCE_JAR: Component = Component {
    kind: "mapReduceJar",
    title: "MapReduce Jar",
    help: "Runs a jar's main class, as `hadoop jar` does. Without `columns` it gives no rows, and `after` gives it its place.",
    inputs: 0..=usize::MAX,
    gives_rows: true,
    fields: &[
        Field::new("jar", "Jar", Shape::Jar, "A file of yours, or one on the cluster such as `hdfs:///lib/a.jar`.")
            .required(),
        Field::new("mainClass", "Main class", Shape::MainClass, "By default the manifest's, or the jar's only one."),
        Field::new(
            "args",
            "Arguments",
            Shape::List(&Shape::Argument),
            "`${input}` stands for all inputs, `${input1}` for the first, and `${output}` for the folder to write.",
        ),
        map_reduce::MAPS,
        map_reduce::REDUCES,
        map_reduce::SETTINGS,
        map_reduce::JARS,
        map_reduce::COLUMNS,
    ],
    lower,
};

fn lower(node: &mut Node) -> Relation {
    let jar = map_reduce::jar_path(node, node.field("jar"));
    let main_class = map_reduce::class_name(node, "mainClass");
    let folders = Folders::of(node);
    let mut texts =
        Texts { folders: &folders, is_input_passed: vec![false; node.inputs.len()], is_output_passed: false };
    let arguments = node.field("args").items().filter_map(|place| texts.fill(node, place)).map(String::from).collect();
    let mut invocation = map_reduce::invocation(node, &folders, |node, place| texts.fill(node, place));
    invocation.arguments = arguments;

    let input = texts.is_input_passed.iter().position(|is_passed| !is_passed).map(|index| match node.inputs.len() {
        1 => "${input}".into(),
        _ => format!("${{input{}}}", index + 1),
    });
    let output = (invocation.output.is_some() && !texts.is_output_passed).then(|| "${output}".into());
    // A misspelt name has been reported.
    if let Some(name) = input.or(output).filter(|_| node.is_sound()) {
        let place = node.field("args");
        node.report().add(place, Problem::folder_not_passed(name));
    }
    map_reduce::lower(node, folders, jar.map(|jar| Code::Jar { jar, main_class }), invocation)
}

/// Fills in arguments and settings, and notes which folders they name.
struct Texts<'a> {
    folders: &'a Folders,
    is_input_passed: Vec<bool>,
    is_output_passed: bool,
}

impl Texts<'_> {
    fn fill(&mut self, node: &mut Node, field: Place) -> Option<EcoString> {
        let (source, mut filled) = (field.value.text()?, EcoString::new());
        for piece in pieces(&source) {
            match piece {
                Piece::Text(text) => filled.push_str(text),
                Piece::Parameter(name, _) if let Some(folder) = self.folder(node, name.trim()) => {
                    filled.push_str(&folder)
                }
                Piece::Parameter(name, range) if input_number(name).is_some() && !is_parameter(node, name) => {
                    let problem = Problem::no_such_input(&source[range.clone()], self.folders.inputs.len());
                    node.report().add(field.at(Span::new(range)), problem);
                }
                Piece::Parameter(_, range) | Piece::Unclosed(range) => {
                    filled.push_str(&node.fill(&source[range.clone()], field.at(Span::new(range)))?);
                }
            }
        }
        Some(filled)
    }

    fn folder(&mut self, node: &mut Node, name: &str) -> Option<String> {
        if !hides_parameter(node.fields, name) && is_parameter(node, name) {
            return None;
        } else if name == "output" {
            self.is_output_passed = true;
            return Some(self.folders.output.to_string());
        }
        let inputs = &self.folders.inputs;
        if name == "input" && inputs.len() > 1 {
            self.is_input_passed.fill(true);
            // A glob suits a driver that takes one path as well as one that takes a list.
            return Some(format!("{}/input*", crate::publishing::parent(&inputs[0])));
        }
        let index = input_number(name)?.checked_sub(1)?;
        *self.is_input_passed.get_mut(index)? = true;
        Some(inputs[index].to_string())
    }
}

/// Whether `${name}` in that field of a node is a jar's folder, even where a parameter has the name.
pub fn is_own_folder(node: &Value, field: &str, name: &str) -> bool {
    let fields = Place::new(node);
    fields.get("kind").is(MAP_REDUCE_JAR.kind) && matches!(field, "args" | "settings") && hides_parameter(fields, name)
}

fn hides_parameter(fields: Place, name: &str) -> bool {
    match input_number(name) {
        Some(number) => (1..=fields.get("inputs").items().count()).contains(&number),
        None => name == "output" && fields.get("columns").is_set(),
    }
}

fn input_number(name: &str) -> Option<usize> {
    name.strip_prefix("input").and_then(|number| if number.is_empty() { Some(1) } else { number.parse().ok() })
}

fn is_parameter(node: &mut Node, name: &str) -> bool {
    !node.plan().origin.document.root().get("parameters").get(name).is_null()
}
