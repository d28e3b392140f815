//! What must hold for the import of any text.

use drover_compiler::{Document, Options, check};
use drover_import::{File, Language, Request, Shelf};

/// A NUL parts the script from a file that is given with it.
pub fn import(language: Language, bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let (script, other) = text.split_once('\0').unwrap_or((&text, ""));
    let (script, files) = (File { name: "script", text: script }, [File { name: "other", text: other }]);
    Language::of_text(script.text);
    Shelf::new(files.into()).needed_by(script);

    let imported = drover_import::import(&Request { script, language, files: &files, parameters: &[] }).laid_out();
    for remark in &imported.remarks {
        let text = if remark.file == script.name { script.text } else { other };
        assert!(remark.line as usize <= text.matches('\n').count() + 1, "{remark}");
    }
    let saved = Document::parse(&imported.document.to_json()).expect("the workflow opens");
    check(&saved, &Options::default()).script();
}
