//! Finds the English that the page can show, in the sources.

use std::fs;
use std::path::{Path, PathBuf};

use drover_compiler::diagnostic::CATALOGUE;
use drover_compiler::spec::{self, Field, Shape};
use drover_compiler::{Document, components, functions};
use proc_macro2::{TokenStream, TokenTree};

use crate::model::examples;
use crate::model::words::next_hole;

/// Where the libraries have their messages.
const MESSAGES: &[&str] = &[
    "compiler/import/src/report/catalogue.rs",
    "compiler/infer/src",
    "compiler/preview/src",
    "compiler/src/catalog",
    "compiler/src/check",
    "compiler/src/components",
    "compiler/src/diagnostic",
    "compiler/src/document",
    "compiler/src/hive/older/forms.rs",
    "compiler/src/hive/older/mod.rs",
    "compiler/src/hive/older/patterns.rs",
    "compiler/src/mixed/handover.rs",
    "compiler/src/pig/expr",
    "compiler/src/pig/files",
    "compiler/src/pig/operators",
    "compiler/src/pig/row.rs",
    "compiler/src/plan",
    "compiler/src/syntax",
    "compiler/src/types",
    "ui/worker/src",
];
/// These have some too, such as the titles of steps, among much that only scripts and logs get.
const OTHERS: &[&str] = &["compiler/src", "gateway/protocol/src", "gateway/src/jobs/mod.rs", "gateway/src/sandbox"];

pub struct Text {
    /// As a template.
    pub english: String,
    pub file: String,
    /// The editor looks it up among its own words.
    pub is_own: bool,
    /// It looks like words for a user.
    pub is_wanted: bool,
}

pub fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

pub fn texts() -> Vec<Text> {
    let mut texts = Vec::new();
    let listed = |english: String| Text { english, file: "tables".into(), is_own: false, is_wanted: true };
    texts.extend(of_tables().into_iter().filter(|it| !it.is_empty()).map(listed));
    let editor = ["ui/src", "ui/assets"];
    for (places, is_wanted) in [(&editor[..], is_label as fn(&str) -> bool), (MESSAGES, is_prose), (OTHERS, |_| false)]
    {
        for file in places.iter().flat_map(|place| files(place)) {
            let code = fs::read_to_string(root().join(&file)).unwrap();
            let mut add = |english: String, is_looked_up: bool| {
                let is_own = is_looked_up && places == editor;
                texts.push(Text { is_wanted: is_own || is_wanted(&english), english, file: file.clone(), is_own })
            };
            match file.ends_with(".js") {
                true => of_script(&code, &mut add),
                false => of_rust(code.split("#[cfg(test)]").next().unwrap().parse().unwrap(), false, &mut add),
            }
        }
    }
    texts
}

fn files(place: &str) -> Vec<String> {
    let Ok(entries) = fs::read_dir(root().join(place)) else {
        return Vec::from_iter([".rs", ".js"].iter().any(|it| place.ends_with(it)).then(|| place.into()));
    };
    let mut inner = Vec::from_iter(entries.map(|it| format!("{place}/{}", it.unwrap().file_name().display())));
    inner.sort();
    inner.iter().filter(|it| !it.ends_with("/words")).flat_map(|it| files(it)).collect()
}

fn of_tables() -> Vec<String> {
    fn of_shape(shape: Shape) -> Vec<&'static str> {
        match shape {
            Shape::Record(fields) => of_fields(fields),
            Shape::List(inner) | Shape::PerInput(inner) | Shape::Map(inner) | Shape::ChoiceOr(_, inner) => {
                of_shape(*inner)
            }
            _ => Vec::new(),
        }
    }
    fn of_fields(fields: &[Field]) -> Vec<&'static str> {
        fields.iter().flat_map(|field| [field.label, field.help].into_iter().chain(of_shape(field.shape))).collect()
    }
    let mut texts = [of_fields(spec::WORKFLOW), of_fields(spec::NODE)].concat();
    texts.extend(components::ALL.iter().flat_map(|it| [it.title, it.help].into_iter().chain(of_fields(it.fields))));
    texts.extend(functions::TOPICS.iter().flat_map(|(_, functions)| functions.iter().map(|it| it.help)));
    texts.extend(CATALOGUE.iter().flat_map(|entry| [entry.message, entry.help]));
    let about = |file: &&str| {
        ["name", "note"].map(|it| Document::parse(file).unwrap().root().get(it).text().unwrap_or_default().into_owned())
    };
    texts.into_iter().map(String::from).chain(examples::FILES.iter().flat_map(about)).collect()
}

fn of_rust(code: TokenStream, is_own: bool, add: &mut dyn FnMut(String, bool)) {
    let (mut name, mut is_attribute) = (String::new(), false);
    for token in code {
        match &token {
            TokenTree::Group(_) if is_attribute || ["expect", "explain", "unreachable"].contains(&&*name) => {}
            TokenTree::Group(group) => of_rust(group.stream(), is_own || ["t", "tf", "counted"].contains(&&*name), add),
            TokenTree::Literal(literal) => {
                if let syn::Lit::Str(text) = syn::Lit::new(literal.clone()) {
                    add(text.value().replace("{{", "{").replace("}}", "}").replace(":?}", "}"), is_own);
                }
            }
            _ => {}
        }
        match token {
            TokenTree::Punct(mark) if mark.as_char() == '!' => {}
            TokenTree::Ident(ident) => (name, is_attribute) = (ident.to_string(), false),
            TokenTree::Punct(mark) => (name, is_attribute) = (String::new(), mark.as_char() == '#'),
            _ => (name, is_attribute) = (String::new(), false),
        }
    }
}

fn of_script(code: &str, add: &mut dyn FnMut(String, bool)) {
    for line in code.lines().filter(|line| !line.trim_start().starts_with(['/', '*'])) {
        let pieces = Vec::from_iter(line.split(['"', '`']));
        pieces.chunks_exact(2).for_each(|pair| add(pair[1].replace("${", "{"), pair[0].ends_with(" t(")));
    }
}

/// What stands around the holes.
pub fn pieces(mut template: &str) -> Vec<&str> {
    let mut pieces = Vec::new();
    while let Some((before, _, rest)) = next_hole(template) {
        pieces.push(before);
        template = rest;
    }
    pieces.push(template);
    pieces
}

fn is_word(text: &str) -> bool {
    let text = text.trim_end_matches(['.', ',', ':', '…']);
    text.len() > 1 && text.starts_with(char::is_alphabetic) && text.chars().skip(1).all(|c| c.is_ascii_lowercase())
}

fn is_prose(text: &str) -> bool {
    text.contains(' ') && text.split(' ').any(is_word)
}

/// Lower case is left to the classes of CSS.
fn is_label(text: &str) -> bool {
    text.starts_with(char::is_uppercase) && text.split(' ').any(is_word)
}
