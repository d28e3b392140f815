use ecow::EcoString;

use super::{Component, format};
use crate::check::{Node, Place, Relation};
use crate::diagnostic::Problem;
use crate::functions;
use crate::plan::{Engine, UserFunction};
use crate::spec::{Field, Shape};
use crate::syntax::is_plain_word;

pub const SCRIPT_LANGUAGES: [&str; 5] = ["jython", "streaming_python", "javascript", "jruby", "groovy"];

const FUNCTION: Shape = Shape::Record(&[
    Field::new("name", "Name", Shape::Text, "What expressions call it.").required(),
    Field::new(
        "class",
        "Class",
        Shape::Text,
        "Its Java class. For Pig, with any arguments of its constructor: `org.example.Rate('euro')`.",
    )
    .required(),
    Field::new("arguments", "Arguments", Shape::List(&Shape::Type), "Their types. By default it takes any.").advanced(),
    Field::new("returns", "Returns", Shape::Type, "The type of its result."),
    Field::new("file", "File", Shape::Text, "For Pig: the script that defines it. `class` is then its name there.")
        .advanced(),
    Field::new(
        "language",
        "Language",
        Shape::Choice(&SCRIPT_LANGUAGES),
        "Of the file, as Pig names it. `jython` by default.",
    )
    .advanced(),
]);

pub static SET: Component = Component {
    kind: "set",
    title: "Set",
    help: "Settings, jars and functions for the whole workflow.",
    inputs: 0..=0,
    gives_rows: false,
    fields: &[
        Field::new("settings", "Settings", Shape::Map(&Shape::Text), "Such as `tez.queue.name`."),
        Field::new(
            "resources",
            "Resources",
            Shape::List(&Shape::Text),
            "Jars and files. A path with no scheme is a file of yours, and goes along with the job.",
        ),
        Field::new("functions", "Functions", Shape::List(&FUNCTION), "Temporary functions."),
    ],
    lower,
};

fn lower(node: &mut Node) -> Relation {
    let (id, mut engines) = (node.id, node.engines().to_vec());
    engines.retain(|&engine| node.plan().nodes[id].engine.is_none_or(|own| own == engine));
    for engine in engines {
        node.plan().switch_to(engine);
        node.field("settings").entries().for_each(|(key, place)| setting(node, key.trim(), place));
        node.field("resources").items().for_each(|place| resource(node, place));
        node.field("functions").items().for_each(|place| function(node, place));
        // The other engine would only find the same mistakes.
        if !node.is_sound() {
            break;
        }
    }
    Relation::lost()
}

/// SET and ADD have no quoting, and beeline cuts a script at these.
fn breaks_script(node: &Node, text: &str) -> bool {
    let is_unbalanced = |quote: char| text.matches(quote).count() % 2 == 1;
    text.contains(|c: char| c == ';' || c.is_control())
        || text.contains("--")
        || text.ends_with('\\')
        || text.contains("${") && !node.is_open(text)
        || text.contains('\'') && text.contains('"')
        || text.contains("\\'") | text.contains("\\\"")
        || is_unbalanced('\'') | is_unbalanced('"')
}

pub fn is_setting_name(key: &str) -> bool {
    is_plain_word(&key.replace(['.', '-', ':'], "_")) && !key.starts_with('-') && !key.contains("--")
}

fn setting(node: &mut Node, key: &str, place: Place) {
    let Some(value) = node.template(place) else { return };
    let (id, value) = (node.id, value.trim());
    let earlier = node.plan().session.setting(key).map(String::from);
    if !is_setting_name(key) {
        node.report().add(place, Problem::bad_setting_name(key));
    } else if breaks_script(node, value) {
        node.report().add(place, Problem::unquotable(value));
    } else if let Some(earlier) = earlier.as_ref().filter(|earlier| *earlier != value) {
        node.report().add(place, Problem::conflicting_settings(key, earlier));
    } else if earlier.is_none() {
        node.plan().session.settings.push((id, key.into(), value.into()));
    }
}

fn resource(node: &mut Node, place: Place) {
    let (id, path) = (node.id, path(node, place));
    node.plan().session.resources.extend(path.map(|path| (id, path)));
}

fn path(node: &mut Node, place: Place) -> Option<EcoString> {
    let path = EcoString::from(node.template(place)?.trim());
    if breaks_script(node, &path) || path.contains(char::is_whitespace) {
        node.report().add(place, Problem::unquotable(&path));
    }
    Some(path)
}

fn function(node: &mut Node, place: Place) {
    let (id, returns) = (node.id, node.data_type(place.get("returns")));
    let (Some(name), Some(class)) = (place.get("name").text(), place.get("class").text()) else { return };
    let name = name.trim().to_lowercase();
    let list = place.get("arguments");
    let arguments = (!list.value.is_null()).then(|| list.items().map(|item| node.data_type(item)).collect());
    if !is_plain_word(&name) {
        node.report().add(place.get("name"), Problem::bad_function_name(&name));
    } else if functions::find(&name).is_some()
        || node.plan().session.functions.iter().any(|(_, other)| other.name == name)
    {
        node.report().add(place.get("name"), Problem::function_exists(&name));
    }
    let has_options = node.plan().engine == Engine::Pig && class.contains('(');
    let called = has_options.then(|| format::pig_function(node, place.get("class"))).flatten();
    let (class, options) = called.unwrap_or_else(|| (class.trim().into(), Vec::new()));
    let language =
        SCRIPT_LANGUAGES.into_iter().find(|word| place.get("language").is(word)).unwrap_or(SCRIPT_LANGUAGES[0]);
    let script = path(node, place.get("file")).map(|path| (path, language));
    if script.is_none() || node.plan().engine == Engine::Pig {
        let function = UserFunction { name: name.into(), class, options, script, arguments, returns };
        node.plan().session.functions.push((id, function));
    } else if !node.engines().contains(&Engine::Pig) {
        node.report().add(place.get("file"), Problem::cannot_go_together("file", "Hive"));
    }
}
