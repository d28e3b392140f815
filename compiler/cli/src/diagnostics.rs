//! Prints diagnostics for people, with the field's text and the span marked.

use std::io::Write;

use annotate_snippets::{AnnotationKind, Level, Origin, Renderer, Snippet};
use drover_compiler::{Diagnostic, Severity};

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
    // The renderer disarms all controls but these. The stand-in is two bytes long too, so the span still fits.
    let text = text.replace(|c| matches!(c, '\u{80}'..='\u{9f}'), "¿");
    let group = match diagnostic.span.filter(|span| text.get(span.range()).is_some()) {
        Some(span) => {
            title.element(Snippet::source(text).path(place).annotation(AnnotationKind::Primary.span(span.range())))
        }
        None => title.element(Origin::path(place)),
    };
    Renderer::styled().render(&[group.element(Level::HELP.message(harmless(&diagnostic.help())))])
}
