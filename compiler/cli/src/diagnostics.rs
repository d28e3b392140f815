//! Prints diagnostics for people, with the field's text and the span marked.

use std::io::Write;

use annotate_snippets::{AnnotationKind, Level, Origin, Renderer, Snippet};
use drover_compiler::{Diagnostic, Severity};
use drover_protocol::SourceProblem;

use crate::flow::Flow;
use crate::output::harmless;

pub fn show(mut out: impl Write, flow: &Flow, diagnostics: &[Diagnostic]) {
    for diagnostic in diagnostics {
        if writeln!(out, "{}\n", render(flow, diagnostic)).is_err() {
            return;
        }
    }
}

fn render(flow: &Flow, diagnostic: &Diagnostic) -> String {
    let node = diagnostic.node.as_ref().map(|node| format!(", node {node}")).unwrap_or_default();
    let field = if diagnostic.field.is_empty() { String::new() } else { format!(", field {}", diagnostic.field) };
    let place = harmless(&format!("{}{node}{field}", flow.name));
    let level = if diagnostic.severity() == Severity::Error { Level::ERROR } else { Level::WARNING };
    let title = level.primary_title(harmless(&diagnostic.message())).id(diagnostic.problem.code());
    let text = flow.document.root().at(&diagnostic.path()).text().unwrap_or_default();
    let text = disarmed(&text);
    let group = match diagnostic.span.filter(|span| text.get(span.range()).is_some()) {
        Some(span) => {
            title.element(Snippet::source(text).path(place).annotation(AnnotationKind::Primary.span(span.range())))
        }
        None => title.element(Origin::path(place)),
    };
    Renderer::styled().render(&[group.element(Level::HELP.message(harmless(&diagnostic.help())))])
}

/// What the Java compiler found in the text `line`.
pub fn render_java(node: Option<&str>, problem: &SourceProblem, line: Option<&str>) -> String {
    let place =
        harmless(&format!("{}file {}", node.map(|it| format!("node {it}, ")).unwrap_or_default(), problem.file));
    let level = if problem.is_error { Level::ERROR } else { Level::WARNING };
    let mut message = problem.message.lines().map(|line| harmless(line.trim()));
    let title = level.primary_title(message.next().unwrap_or_default()).id("java");
    let group = match line {
        Some(line) => {
            let snippet = Snippet::source(disarmed(line)).line_start(problem.line as usize).path(place);
            title.element(snippet.annotation(AnnotationKind::Primary.span(problem.range_in(line))))
        }
        None => title.element(Origin::path(place).line(problem.line as usize)),
    };
    Renderer::styled().render(&[group.elements(message.map(|line| Level::NOTE.message(line)))])
}

/// The renderer disarms all controls but these. The stand-in is two bytes long too, so spans still fit.
fn disarmed(text: &str) -> String {
    text.replace(|c| matches!(c, '\u{80}'..='\u{9f}'), "¿")
}
