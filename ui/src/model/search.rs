//! Finds components and nodes by what the user types.

use drover_compiler::components::{self, Component};
use drover_compiler::{Document, Value};
use ecow::EcoString;

use super::scene;
use super::words::say;

/// Those that are named so come before those whose help has the words. English finds them in any language.
pub fn components(typed: &str) -> Vec<&'static Component> {
    let typed = typed.trim().to_lowercase();
    let fits = |text: &str| fit(&say(text), &typed).or(fit(text, &typed));
    let rank = |it: &Component| fits(it.title).or(fit(it.kind, &typed)).or(fits(it.help).map(|_| ELSEWHERE));
    best_first(components::ALL.iter().filter_map(|&component| Some((rank(component)?, component))))
}

/// Each node's name, with its summary or else the line of its fields that has the words.
pub fn nodes(document: &Document, typed: &str) -> Vec<(EcoString, String)> {
    let typed = typed.trim().to_lowercase();
    best_first(document.nodes().iter().filter_map(|(name, node)| {
        let (rank, about) = match fit(name, &typed).or(fit(&scene::title(node), &typed).map(|_| ELSEWHERE)) {
            Some(rank) => (rank, scene::summary(node)),
            None => (ELSEWHERE + 1, mention(node, &typed)?),
        };
        Some((rank, (name.clone(), about)))
    }))
}

const ELSEWHERE: usize = 3;

/// 0 for the whole text, 1 for its start, and 2 for a later part.
fn fit(text: &str, typed: &str) -> Option<usize> {
    let at = text.to_lowercase().find(typed)?;
    Some(usize::from(text.len() != typed.len()) + at.min(1))
}

fn best_first<T>(found: impl Iterator<Item = (usize, T)>) -> Vec<T> {
    let mut ranks: [Vec<T>; ELSEWHERE + 2] = Default::default();
    found.for_each(|(rank, item)| ranks[rank].push(item));
    ranks.into_iter().flatten().collect()
}

fn mention(node: &Value, typed: &str) -> Option<String> {
    let mut pending: Vec<_> = node.entries().iter().map(|(field, value)| (field, value)).collect();
    while let Some((field, value)) = pending.pop() {
        if let Some(line) = value.as_str().unwrap_or_default().lines().find(|line| fit(line, typed).is_some()) {
            return Some(format!("{field}: {}", line.trim().chars().take(120).collect::<String>()));
        }
        let members = value.items().iter().chain(value.entries().iter().map(|(_, member)| member));
        pending.extend(members.rev().map(|member| (field, member)));
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_component_is_found_by_its_title_first() {
        assert_eq!(
            Vec::from_iter(components("GROUP").iter().take(3).map(|it| it.kind)),
            ["group", "groupBy", "coGroup"]
        );
        assert_eq!(components("").len(), components::ALL.len());
    }

    #[test]
    fn a_node_is_found_by_its_name_first_and_then_by_what_it_holds() {
        let file = r#"{"drover": 1, "nodes": {"a": {"kind": "select", "columns": [{"expr": "1 +\n Delay"}]},
            "b": {"kind": "limit"}, "delays": {"kind": "read", "table": "t"}}}"#;
        let found = nodes(&Document::parse(file).unwrap(), "delay");
        assert_eq!(found, [("delays".into(), "Read t".into()), ("a".into(), "columns: Delay".into())]);
    }
}
