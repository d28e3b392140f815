//! The canvas as an SVG file that stands alone: no script, no style sheet and no link.

use drover_compiler::Document;
use drover_compiler::components::ports_of;

use super::geometry::{Point, Rect, wire_path};
use super::graph::{self, Port};
use super::placement::{self, card_size, face_size};
use super::words::t;
use super::{notes, scene};

const MARGIN: Point = Point::new(40.0, 24.0);
const LINE: &str = "#8994a2";
const MUTED: &str = "#5c6775";

/// `outline` gives the path of a kind's icon.
pub fn svg(document: &Document, outline: fn(&str) -> &'static str) -> String {
    let cards = scene::cards(document);
    let whole = scene::whole(document).unwrap_or(Rect::new(Point::default(), Point::default()));
    let (Point { x, y }, Point { x: width, y: height }) = (whole.min - MARGIN, whole.size() + MARGIN * 2.0);
    let mut out = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{width}' height='{height}' viewBox='{x} {y} {width} {height}' \
         font-family='system-ui, sans-serif' font-size='11'>\n<title>{}</title>\n\
         <rect x='{x}' y='{y}' width='{width}' height='{height}' fill='#f5f6f8'/>\n",
        fitted(document.root().get("name").as_str().unwrap_or(t("Workflow")), f64::MAX),
    );
    for (group, frame) in scene::frames(document, &cards) {
        let (fill, down) = if group.is_folded { ("#fff", 30.0) } else { ("#eceff2", 19.0) };
        let (Point { x, y }, title) = (frame.min + Point::new(16.0, down), fitted(&group.title, frame.size().x / 11.0));
        out +=
            &format!("{}<text x='{x}' y='{y}' font-size='13' font-weight='600'>{title}</text>\n", panel(frame, fill));
    }
    for note in notes::all(document) {
        out += &panel(note.bounds(), "#fdf3c8");
        for (line, number) in note.lines().into_iter().zip(1..) {
            let Point { x, y } = note.at + Point::new(10.0, f64::from(number) * notes::LINE_HEIGHT + 4.0);
            out += &format!("<text x='{x}' y='{y}' font-size='12'>{}</text>\n", fitted(line, f64::MAX));
        }
    }
    let card = |name: &str| graph::position(document, name).map(|index| &cards[index].1);
    for wire in graph::wires(document) {
        let Some((from, to)) = card(&wire.from.node).zip(card(&wire.to)).filter(|(from, to)| !from.is_folded_with(to))
        else {
            continue;
        };
        let path = wire_path(from.outlet(wire.from.output.as_deref()), to.inlet(wire.port));
        let dashes = if wire.port == Port::After { " stroke-dasharray='5 4'" } else { "" };
        out += &format!("<path d='{path}' fill='none' stroke='{LINE}' stroke-width='1.5'{dashes}/>\n");
    }
    for (name, card) in cards.iter().filter(|(_, card)| card.fold.is_none()) {
        out += &format!("<g transform='translate({} {})'>{}</g>\n", card.at.x, card.at.y, draw(name, card, outline));
    }
    out + "</svg>\n"
}

fn panel(bounds: Rect, fill: &str) -> String {
    let (Point { x, y }, Point { x: width, y: height }) = (bounds.min, bounds.size());
    format!("<rect x='{x}' y='{y}' width='{width}' height='{height}' rx='8' fill='{fill}' stroke='#c3cad3'/>")
}

fn draw(name: &str, scene::Card { node, .. }: &scene::Card, outline: fn(&str) -> &'static str) -> String {
    let (Point { x: width, y: height }, middle) = (card_size(node), face_size(node).y / 2.0);
    let colour = match scene::kind(node) {
        "read" => "#2a5db8",
        "store" => "#7148b5",
        "set" | "script" => MUTED,
        _ => "#0f6e6e",
    };
    let mut out = format!(
        "<title>{}</title><rect width='{width}' height='{height}' rx='8' fill='#fff' stroke='#c3cad3'/>\
         <g transform='translate(16 {})'>\
         <rect x='-4' y='-4' width='24' height='24' rx='6' fill='{colour}' opacity='.12'/>\
         <path d='{}' fill='none' stroke='{colour}' stroke-width='1.4' \
         stroke-linecap='round' stroke-linejoin='round'/></g>\
         <text x='44' y='{}' font-size='13' font-weight='600' fill='#1c2430'>{}</text>\
         <text x='44' y='{}' fill='{MUTED}'>{}</text>",
        fitted(name, f64::MAX),
        middle - 8.0,
        outline(scene::kind(node)),
        middle - 3.0,
        fitted(name, 12.0),
        middle + 13.0,
        fitted(&scene::summary(node), 17.0),
    );
    let port = |Point { x, y }, fill| format!("<circle cx='{x}' cy='{y}' r='4' fill='{fill}' stroke='{LINE}'/>");
    out.extend((0..graph::port_count(node)).map(|index| port(placement::inlet(node, Port::Input(index)), "#fff")));
    out.extend(graph::shows_plain_outlet(node).then(|| port(placement::outlet(node, None), LINE)));
    for output in ports_of(node) {
        let at = placement::outlet(node, Some(&output));
        let (x, y, text) = (at.x - 12.0, at.y + 3.0, fitted(&output, 22.0));
        out += &format!("<text x='{x}' y='{y}' text-anchor='end' fill='#1c2430'>{text}</text>{}", port(at, LINE));
    }
    out
}

/// `text` as XML, cut to the width of so many letters.
fn fitted(text: &str, letters: f64) -> String {
    let (mut out, mut width) = (String::new(), 0.0);
    for c in text.chars() {
        width += notes::width(c);
        match c {
            _ if width > letters => return out + "…",
            '<' => out += "&lt;",
            '>' => out += "&gt;",
            '&' => out += "&amp;",
            // XML has no way to spell these.
            _ if c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}') => out.push(' '),
            _ => out.push(c),
        }
    }
    out
}

#[cfg(test)]
mod tests {
    #[test]
    fn text_stays_text_and_is_cut_to_fit() {
        assert_eq!(super::fitted("<b>&\u{1}航班延误", 9.0), "&lt;b&gt;&amp; 航班…");
    }
}
