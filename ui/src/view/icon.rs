//! Line icons on a grid of 16. A component's icon has the name of its kind.

use leptos::prelude::*;

pub fn icon(name: &str) -> AnyView {
    view! {
        <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
            <path d=outline(name) />
        </svg>
    }
    .into_any()
}

pub fn outline(name: &str) -> &'static str {
    match name {
        "read" => "M9 2H3.5v12h9V5.5L9 2v3.5h3.5M6 8.5h4M6 11h4",
        "where" => "M2 3h12L9.5 8.5V12l-3 1.5v-5z",
        "select" => "M2 3h12v10H2zM6 3v10M10 3v10",
        "join" => "M10 8a4 4 0 1 1-8 0 4 4 0 0 1 8 0M14 8a4 4 0 1 1-8 0 4 4 0 0 1 8 0",
        "groupBy" => "M12 5V3H4l4.5 5L4 13h8v-2",
        "sortBy" => "M4 3v10M2 11l2 2 2-2M8 4h6M8 7.5h4.5M8 11h2.5",
        "limit" => "M3 3h10M3 6h10M3 9h10M2 13h2M7 13h2M12 13h2",
        "unionAll" => "M2 3.5h2c4 0 2 4.5 6 4.5h4M2 12.5h2c4 0 2-4.5 6-4.5M12 6l2 2-2 2",
        "group" => {
            "M5.5 2.5C3 2.5 5 8 2.5 8 5 8 3 13.5 5.5 13.5M10.5 2.5C13 2.5 11 8 13.5 8 11 8 13 13.5 10.5 13.5M7 6h2M7 10h2"
        }
        "coGroup" => "M2 5h3M2 11h3M7.5 2.5h6v5h-6zM7.5 8.5h6v5h-6zM5 5v6",
        "explode" => "M2 8h12M5 8l4-4.5h5M5 8l4 4.5h5",
        "store" => "M3 4c0-2.7 10-2.7 10 0S3 6.7 3 4v8c0 2.7 10 2.7 10 0V4M3 8c0 2.7 10 2.7 10 0",
        "set" => "M2 5h12M2 11h12M6 3v4M10 9v4",
        "window" => "M5 2.5h8M5 13.5h8M2.5 5h12v6h-12zM5 8h7",
        "dedupe" => "M2.5 2.5h8v8h-8zM13.5 5.5v1M13.5 9v1M13.5 12.5v1h-1M10 13.5H9M6.5 13.5h-1",
        "split" => "M2 8h3c3 0 2-4 5.5-4H14M5 8c3 0 2 4 5.5 4H14M12 2l2 2-2 2M12 10l2 2-2 2",
        "sample" => {
            "M12.5 3.5l-9 9M6.3 4.8a1.5 1.5 0 1 1-3 0 1.5 1.5 0 0 1 3 0M12.7 11.2a1.5 1.5 0 1 1-3 0 1.5 1.5 0 0 1 3 0"
        }
        "assert" => "M8 2 3 4v4c0 3 2.2 5 5 6 2.8-1 5-3 5-6V4zM5.8 8l1.6 1.6 2.8-3.1",
        "script" => "m3 4 4 4-4 4M8.5 12.5H13",
        "mapReduceJava" => "m5 4.5-3.5 3.5L5 11.5M11 4.5 14.5 8 11 11.5M9.2 3 6.8 13",
        "mapReduceJar" => "M8 2 2.5 4.8v6.4L8 14l5.5-2.8V4.8zM2.5 4.8 8 7.6l5.5-2.8M8 7.6V14",
        "folder" => "M2 3.5h4.5L8 5.5h6V13H2z",
        "note" => "M2.5 2.5h11v7l-4 4h-7zM13.5 9.5h-4v4",
        "frame" => "M2 3h12v10H2zM4.5 6.5h2.5v3H4.5zM9 6.5h2.5v3H9z",
        "search" => "M11.5 7a4.5 4.5 0 1 1-9 0 4.5 4.5 0 0 1 9 0M10.3 10.3l3.2 3.2",
        "arrange" => "M1.5 6.5h4v3h-4zM10.5 2.5h4v3h-4zM10.5 10.5h4v3h-4zM5.5 8H8M10.5 4H8v8h2.5",
        "picture" => "M2 3h12v10H2zM2 11l3.5-3.5L9 11l2-2 3 3M11 6v.01",
        "keyboard" => "M1.5 4h13v8h-13zM4.5 6.7v.01M7 6.7v.01M9.3 6.7v.01M11.6 6.7v.01M5.5 9.5h5",
        "build" => "m2.5 13.5 6-6M7 4l2.5-2 4.5 4.5L12 9z",
        "back" => "M13 8H3M7 4 3 8l4 4",
        "pencil" => "m2.5 13.5.7-3L11 2.7 13.3 5l-7.8 7.8zM9.5 4.2l2.3 2.3",
        "undo" => "M6 3 3 6l3 3M3 6h6.5a3.5 3.5 0 0 1 0 7H7",
        "redo" => "m10 3 3 3-3 3M13 6H6.5a3.5 3.5 0 0 0 0 7H9",
        "close" => "m4 4 8 8M12 4l-8 8",
        "plus" => "M8 3v10M3 8h10",
        "minus" => "M3 8h10",
        "fit" => "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10",
        "up" => "M8 13V3M4.5 6.5 8 3l3.5 3.5",
        "swap" => "M13 5H3l2.5-2.5M3 11h10l-2.5 2.5",
        "more" => "M2.5 7.5h1v1h-1zM7.5 7.5h1v1h-1zM12.5 7.5h1v1h-1z",
        "chevron" => "m4 6 4 4 4-4",
        "trash" => "M2.5 4.5h11M6 4.5v-2h4v2M4 4.5l.5 9h7l.5-9",
        "copy" => "M5.5 5.5h8v8h-8zM10.5 5.5v-3h-8v8h3",
        "download" => "M8 2v8M5 7l3 3 3-3M2.5 11v2.5h11V11",
        "play" => "M5 3v10l8-5z",
        "up-to" => "M3 3v10l7.5-5zM13 3v10",
        "stop" => "M4 4h8v8H4z",
        "check" => "m3 8.5 3.5 3.5L13 4.5",
        "error" => "M14 8A6 6 0 1 1 2 8a6 6 0 0 1 12 0M8 5v3.5M8 11v.01",
        "warning" => "M8 2 1.5 13.5h13zM8 6.5v3M8 11.5v.01",
        "refused" => "M14 8A6 6 0 1 1 2 8a6 6 0 0 1 12 0M3.8 12.2l8.4-8.4",
        "spinner" => "M13 8a5 5 0 1 1-5-5",
        "pending" => "M11 8a3 3 0 1 1-6 0 3 3 0 0 1 6 0",
        _ => "M3 3h10v10H3z",
    }
}
