//! Programs that a Java MapReduce node starts from, fitted to the columns of its inputs.

use drover_compiler::{Checked, Column, Path, Type, Value};

use super::command::Command;

pub struct Template {
    pub title: &'static str,
    /// Each class's name and source.
    mapper: (&'static str, &'static str),
    reducer: Option<(&'static str, &'static str)>,
    combines: bool,
    output: fn(&Inputs) -> Vec<Column>,
}

macro_rules! class {
    ($name:literal) => {
        ($name, include_str!(concat!("../../templates/", $name, ".java")))
    };
}

const MAP_ONLY: Template = Template {
    title: "Map only",
    mapper: class!("RowMapper"),
    reducer: None,
    combines: false,
    output: |inputs| inputs.left.clone(),
};

const WORD_COUNT: Template = Template {
    title: "Word count, with a combiner",
    mapper: class!("WordMapper"),
    reducer: Some(class!("SumReducer")),
    combines: true,
    output: |_| vec![column("word", Type::String), column("total", Type::BigInt)],
};

const OLD_API: Template = Template {
    title: "Count by key, in the old mapred API",
    mapper: class!("KeyMapper"),
    reducer: Some(class!("CountReducer")),
    combines: false,
    output: |inputs| {
        let key = inputs.left.get(inputs.text()).cloned().unwrap_or(column("key", Type::String));
        vec![key, column("total", Type::BigInt)]
    },
};

const JOIN: Template = Template {
    title: "Join of two inputs",
    mapper: class!("SideMapper"),
    reducer: Some(class!("JoinReducer")),
    combines: false,
    output: |inputs| {
        let right = inputs.right.iter().enumerate().filter(|&(place, _)| place != inputs.keys().1);
        inputs.left.iter().chain(right.map(|(_, column)| column)).cloned().collect()
    },
};

pub const ALL: [Template; 4] = [MAP_ONLY, WORD_COUNT, OLD_API, JOIN];

/// The columns of a node's first two inputs, as far as they are known.
pub struct Inputs {
    left: Vec<Column>,
    right: Vec<Column>,
}

impl Inputs {
    pub fn of(node: &Value, checked: &Checked) -> Self {
        let columns = |index: usize| Some(checked.columns(node.at(&["inputs".into(), index.into()]).as_str()?));
        Self { left: columns(0).unwrap_or_default(), right: columns(1).unwrap_or_default() }
    }

    /// The one that a new node starts from.
    pub fn template(&self) -> &'static Template {
        match (self.left.is_empty(), self.right.is_empty()) {
            (true, _) => &WORD_COUNT,
            (false, true) => &MAP_ONLY,
            (false, false) => &JOIN,
        }
    }

    /// The place of the first column of text, or else of the first column.
    fn text(&self) -> usize {
        self.left.iter().position(|column| column.data_type == Type::String).unwrap_or(0)
    }

    /// The places of the first column that both inputs have, or else of their first columns.
    fn keys(&self) -> (usize, usize) {
        let in_right = |own: &Column| self.right.iter().position(|other| other.name.eq_ignore_ascii_case(&own.name));
        self.left.iter().enumerate().find_map(|(place, own)| Some((place, in_right(own)?))).unwrap_or((0, 0))
    }
}

impl Template {
    /// Replaces the sources, the classes and the columns of the node `name`.
    pub fn apply(&self, name: &str, inputs: &Inputs) -> Command {
        let constants = constants(&inputs.left);
        let declare = |name: &str, place: usize| format!("  static final int {name} = {place};\n");
        let places: String = constants.iter().enumerate().map(|(place, name)| declare(name, place)).collect();
        let keys = declare("LEFT_KEY", inputs.keys().0) + &declare("RIGHT_KEY", inputs.keys().1);
        let file = |(class, source): (&str, &str)| {
            let source = source.replace("@PLACES@", &places).replace("@KEYS@", &keys);
            (format!("{class}.java"), source.replace("@FIELD@", &constants[inputs.text()]).as_str().into())
        };
        let reducer = self.reducer.map(|(class, _)| Value::from(class));
        let fields = [
            ("sources", Some(Value::object([self.mapper].into_iter().chain(self.reducer).map(file)))),
            ("mapper", Some(self.mapper.0.into())),
            ("combiner", reducer.clone().filter(|_| self.combines)),
            ("reducer", reducer),
            ("columns", Some(declared(&(self.output)(inputs))).filter(|columns| !columns.items().is_empty())),
        ];
        let change = |(field, value): (&str, Option<Value>)| match value {
            Some(value) => Command::Set(Path::node(name).then(field), value),
            None => Command::Remove(Path::node(name).then(field)),
        };
        Command::Batch(fields.into_iter().map(change).collect())
    }
}

fn column(name: &str, data_type: Type) -> Column {
    Column { name: name.into(), data_type }
}

/// A Java name for each column's place, and at least one.
fn constants(columns: &[Column]) -> Vec<String> {
    let name = |column: &Column| {
        let name = column.name.as_str().to_uppercase().replace(|c: char| !c.is_alphanumeric(), "_");
        if name.starts_with(char::is_alphabetic) && name != "NULL" { name } else { format!("FIELD_{name}") }
    };
    if columns.is_empty() { vec!["FIRST".into()] } else { distinct(columns.iter().map(name)) }
}

fn declared(columns: &[Column]) -> Value {
    let names = distinct(columns.iter().map(|column| column.name.to_string()));
    Value::list(names.iter().zip(columns).map(|(name, Column { data_type, .. })| {
        let data_type = if data_type.is_vague() { &Type::String } else { data_type };
        Value::object([("name", name.as_str().into()), ("type", data_type.to_string().as_str().into())])
    }))
}

fn distinct(names: impl Iterator<Item = String>) -> Vec<String> {
    names.fold(Vec::new(), |mut taken, mut name| {
        while taken.iter().any(|other: &String| other.eq_ignore_ascii_case(&name)) {
            name += "_2";
        }
        taken.push(name);
        taken
    })
}

#[cfg(test)]
mod tests {
    use drover_compiler::{Document, Options, check};

    use super::*;
    use crate::model::graph;

    fn fitted(template: &Template) -> Value {
        let file = r#"{"drover": 1, "nodes": {
            "a": {"kind": "read", "table": "a", "columns": [{"name": "null", "type": "int"},
                {"name": "2 go", "type": "string"}, {"name": "id", "type": "date"}, {"name": "x", "type": "int"}]},
            "b": {"kind": "read", "table": "b", "columns": [{"name": "x", "type": "int"},
                {"name": "ID", "type": "date"}]},
            "own": {"kind": "mapReduceJava", "inputs": ["a", "b"], "combiner": "Old", "sources": {"Old.java": ""}},
            "out": {"kind": "store", "inputs": ["own"], "table": "c"}}}"#;
        let mut document = Document::parse(file).unwrap();
        let inputs = Inputs::of(graph::node(&document, "own"), &check(&document, &Options::default()));
        template.apply("own", &inputs).apply(&mut document);
        assert_eq!(check(&document, &Options::default()).diagnostics, [], "{}", template.title);
        assert!(!document.to_json().contains("Old"));
        graph::node(&document, "own").clone()
    }

    #[test]
    fn each_template_makes_a_whole_node_for_the_columns_at_hand() {
        let [map_only, words, _, join] = ALL.map(|template| serde_json::to_string(&fitted(&template)).unwrap());
        assert!(map_only.contains("int FIELD_NULL = 0;") && words.contains("[FIELD_2_GO];"));
        assert!(join.contains("LEFT_KEY = 2;") && join.contains("RIGHT_KEY = 1;"));
        assert!(join.contains(r#"{"name":"x","type":"int"},{"name":"x_2","type":"int"}]"#), "{join}");
    }
}
