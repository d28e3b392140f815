//! A node's first rows, below a profile of each column.

use leptos::prelude::*;

use super::note;
use crate::browser::dom;
use crate::model::answers::{Column, Profile, Range, Table, grouped};
use crate::model::graph::Outlet;
use crate::model::words::{counted, t, tf};
use crate::view::widgets::IconButton;

/// The name of the column whose profile is open.
pub type Opened = RwSignal<Option<String>>;

pub fn table(outlet: &Outlet, table: &Table, opened: Opened) -> AnyView {
    let columns = table.columns.clone();
    let open = move || opened.get().and_then(|name| columns.iter().find(|column| column.name == name).cloned());
    let row = |row: &Vec<Option<String>>| view! { <tr>{row.iter().zip(&table.columns).map(cell).collect_view()}</tr> };
    view! {
        <div class="sheet" tabindex="0" role="group" aria-label=tf("Rows of {output}", &[outlet])>
            <p class="extent" role="status">
                <strong>{outlet.to_string()}</strong>
                {extent(table)}
            </p>
            <ul class="remarks">{table.notes.iter().map(note).collect_view()}</ul>
            <table>
                <thead>
                    <tr>{table.columns.iter().map(|column| heading(column, opened)).collect_view()}</tr>
                </thead>
                <tbody>{table.rows.iter().map(row).collect_view()}</tbody>
            </table>
        </div>
        {move || details(open()?, opened)}
    }
    .into_any()
}

fn extent(Table { count, is_sampled, rows, .. }: &Table) -> String {
    let source = match (count.is_cut, is_sampled) {
        (true, _) => t(" from a part of the input"),
        (false, true) => t(" from the sample"),
        (false, false) => "",
    };
    let shown = if rows.len() < count.rows { tf(", the first {count} shown", &[&rows.len()]) } else { String::new() };
    format!(" {}{source}{shown}", counted(&grouped(count.rows), "{count} row"))
}

fn cell((value, column): (&Option<String>, &Column)) -> AnyView {
    let (class, text) = match value {
        _ if !column.is_known => ("unknown", "?"),
        None => ("null", "NULL"),
        Some(text) => ("", text.as_str()),
    };
    view! { <td class=format!("{class}{}", if column.is_numeric { " numeric" } else { "" })>{text.to_owned()}</td> }
        .into_any()
}

fn heading(column: &Column, opened: Opened) -> AnyView {
    let (name, own) = (column.name.clone(), Some(column.name.clone()));
    let toggle = move |_| opened.update(|open| *open = Some(name.clone()).filter(|_| open.as_ref() != Some(&name)));
    let summary = |profile: &Profile| {
        let bar = |(index, share): (usize, f64)| format!("M{}.5 16v-{:.1}", index * 8 + 3, (share * 16.0).ceil());
        // A few bars are drawn wider.
        let frame = format!("0 0 {} 16", profile.bars.len().max(4) * 8 - 1);
        let bars: String = shares(profile).enumerate().map(bar).collect();
        view! {
            <svg class="histogram" viewBox=frame preserveAspectRatio="none" aria-hidden="true">
                <path d=bars />
            </svg>
            <span class="help">
                {tf("{count} distinct", &[&grouped(profile.distinct)])}
                {(profile.nulls > 0).then(|| view! { " · "<b>{tf("{count} null", &[&grouped(profile.nulls)])}</b> })}
            </span>
        }
    };
    view! {
        <th scope="col" class:numeric=column.is_numeric>
            <button
                class="quiet"
                title=t("Show the column's profile")
                disabled=column.profile.is_none()
                aria-expanded=move || (opened.get() == own).to_string()
                on:click=toggle
            >
                <span class="title">
                    <strong>{column.name.clone()}</strong>
                    " "
                    <span class="type">{column.data_type.clone()}</span>
                </span>
                {column.profile.as_ref().map(summary)}
            </button>
        </th>
    }
    .into_any()
}

/// Each bar's part of the highest.
fn shares(profile: &Profile) -> impl Iterator<Item = f64> {
    let most = profile.bars.iter().map(|&(_, rows)| rows).max().unwrap_or(0).max(1);
    profile.bars.iter().map(move |&(_, rows)| rows as f64 / most as f64)
}

fn range([first, last]: &Range) -> String {
    if first == last { first.clone() } else { tf("{first} to {last}", &[first, last]) }
}

fn details(column: Column, opened: Opened) -> Option<AnyView> {
    let profile = column.profile?;
    let bar = |((values, rows), share): (&(Range, usize), f64)| {
        let values = range(values);
        view! {
            <li style=("--share", format!("{:.1}%", share * 100.0)) title=values.clone()>
                <span>{values.clone()}</span>
                " "
                <span>{grouped(*rows)}</span>
            </li>
        }
    };
    let close = move |_| {
        dom::focus_first(".sheet [aria-expanded=true]");
        opened.set(None);
    };
    let figures = tf("{nulls} null, {distinct} distinct", &[&grouped(profile.nulls), &grouped(profile.distinct)]);
    let details = view! {
        <section class="profile" tabindex="0" aria-label=tf("Profile of {column}", &[&column.name])>
            <header>
                <h3>{column.name.clone()}</h3>
                <IconButton icon="close" label=t("Close the profile") on:click=close />
            </header>
            <p class="help">{figures}</p>
            <p class="help">{profile.range.as_ref().map(range)}</p>
            <ul>{profile.bars.iter().zip(shares(&profile)).map(bar).collect_view()}</ul>
        </section>
    };
    Some(details.into_any())
}
