//! Results, error messages and exit codes.

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

/// The exit code of a fault in the workflow or its run.
pub const FAULT: u8 = 1;
/// The exit code of a call that makes no sense.
pub const WRONG_CALL: u8 = 2;

/// The error is the exit code of a command that has stopped and said why.
pub type Outcome<T = ()> = Result<T, ExitCode>;

pub fn fail(code: u8, message: impl Display) -> ExitCode {
    let _ = writeln!(io::stderr(), "error: {}", harmless(&message.to_string()));
    code.into()
}

/// A reader that has gone, such as `head`, is no failure.
pub fn print(text: &str) -> Outcome {
    match io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(fail(FAULT, format_args!("cannot write the result: {error}")))
        }
        _ => Ok(()),
    }
}

pub fn print_json(line: &serde_json::Value) -> Outcome {
    print(&format!("{line}\n"))
}

/// Spells out the characters that would steer a terminal or reorder a line, since data and engines supply the text.
pub fn harmless(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}') {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    shown
}

#[cfg(test)]
mod tests {
    #[test]
    fn control_characters_are_spelled_out() {
        assert_eq!(super::harmless("é\u{1b}[2J\r\n\u{9b}\u{202e}名"), r"é\u{1b}[2J\r\n\u{9b}\u{202e}名");
    }
}
