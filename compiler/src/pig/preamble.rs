//! What opens a script: the workflow's own settings, jars and functions, then what its statements need.

use drover_protocol::is_upload;
use ecow::{EcoString, eco_format};

use super::builder::{Builder, Statement};
use super::latin;
use crate::diagnostic::Problem;
use crate::plan::{NodeId, Session, UserFunction};
use crate::text::joined;

/// Each is declared once, if a statement needs it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Need {
    Fail,
    Day,
    Encode,
    Decode,
    EscapeJava,
    Md5,
    Sha1,
    Sha256,
    Sha384,
    Sha512,
    LeftPad,
    RightPad,
    Repeat,
    Reverse,
    Power,
    Remainder,
    Copy,
    Stitch,
    OverInt,
    OverLong,
    OverFloat,
    OverDouble,
    OverDecimal,
    OverText,
    OverBoolean,
    WholeFiles,
    FreshFileNames,
}

#[derive(Clone, Copy, Default)]
pub struct Needs(u32);

impl Needs {
    pub fn add(&mut self, need: Need) {
        self.0 |= 1 << need as u32;
    }

    fn has(self, need: Need) -> bool {
        self.0 & 1 << need as u32 != 0
    }
}

#[rustfmt::skip]
const ALWAYS: [(&str, &str); 3] = [
    ("SET stop.on.failure true", "Without this, Pig goes on after a failed job, and would publish half of an output."),
    ("SET mapreduce.fileoutputcommitter.marksuccessfuljobs true", ""),
    ("SET pig.optimizer.rules.disabled 'FilterConstantCalculator,ForEachConstantCalculator,PushUpFilter'", "These rules fail on branches that are never taken, and move a filter before a check or a cast."),
];

#[rustfmt::skip]
const DECLARATIONS: [(Need, &str, &str); 28] = [
    (Need::WholeFiles, "SET pig.noSplitCombination true", "With one task for each file, a task's first line is a header."),
    (Need::WholeFiles, "SET mapreduce.input.fileinputformat.split.minsize '9223372036854775807'", ""),
    (Need::FreshFileNames, r"SET mapreduce.output.basename 'part-\${pig.job.submitted.timestamp}'", "New files must not take the names of older ones."),
    (Need::Day, "%declare DAY '(?:[0-9]{4}-(?:(?:0[1-9]|1[0-2])-(?:0[1-9]|1[0-9]|2[0-8])|(?:0[13-9]|1[0-2])-(?:29|30)|(?:0[13578]|1[02])-31)|(?:[0-9]{2}(?:0[48]|[2468][048]|[13579][26])|(?:[02468][048]|[13579][26])00)-02-29)'", "The days that the calendar has. ToDate would fail the job on any other."),
    (Need::Fail, "DEFINE Fail REGEX_EXTRACT()", "Stops the run with its second argument, a pattern that cannot compile."),
    (Need::Encode, "DEFINE Encode InvokeForString('java.net.URLEncoder.encode', 'String String')", ""),
    (Need::Decode, "DEFINE Decode InvokeForString('java.net.URLDecoder.decode', 'String String')", ""),
    (Need::EscapeJava, "DEFINE EscapeJava InvokeForString('org.apache.commons.lang3.StringEscapeUtils.escapeJava', 'String')", ""),
    (Need::Md5, "DEFINE Md5 InvokeForString('org.apache.commons.codec.digest.DigestUtils.md5Hex', 'String')", ""),
    (Need::Sha1, "DEFINE Sha1 InvokeForString('org.apache.commons.codec.digest.DigestUtils.sha1Hex', 'String')", ""),
    (Need::Sha256, "DEFINE Sha256 InvokeForString('org.apache.commons.codec.digest.DigestUtils.sha256Hex', 'String')", ""),
    (Need::Sha384, "DEFINE Sha384 InvokeForString('org.apache.commons.codec.digest.DigestUtils.sha384Hex', 'String')", ""),
    (Need::Sha512, "DEFINE Sha512 InvokeForString('org.apache.commons.codec.digest.DigestUtils.sha512Hex', 'String')", ""),
    (Need::LeftPad, "DEFINE LeftPad InvokeForString('org.apache.commons.lang3.StringUtils.leftPad', 'String int String')", ""),
    (Need::RightPad, "DEFINE RightPad InvokeForString('org.apache.commons.lang3.StringUtils.rightPad', 'String int String')", ""),
    (Need::Repeat, "DEFINE Repeat InvokeForString('org.apache.commons.lang3.StringUtils.repeat', 'String int')", ""),
    (Need::Reverse, "DEFINE Reverse InvokeForString('org.apache.commons.lang3.StringUtils.reverse', 'String')", ""),
    (Need::Power, "DEFINE Power InvokeForDouble('java.lang.Math.pow', 'double double')", ""),
    (Need::Remainder, "DEFINE Remainder InvokeForDouble('java.lang.Math.IEEEremainder', 'double double')", ""),
    (Need::Copy, "DEFINE Copy org.apache.pig.impl.builtin.IdentityColumn()", ""),
    (Need::OverInt, "DEFINE OverInt org.apache.pig.piggybank.evaluation.Over('int')", ""),
    (Need::OverLong, "DEFINE OverLong org.apache.pig.piggybank.evaluation.Over('long')", ""),
    (Need::OverFloat, "DEFINE OverFloat org.apache.pig.piggybank.evaluation.Over('float')", ""),
    (Need::OverDouble, "DEFINE OverDouble org.apache.pig.piggybank.evaluation.Over('double')", ""),
    (Need::OverDecimal, "DEFINE OverDecimal org.apache.pig.piggybank.evaluation.Over('bigdecimal')", ""),
    (Need::OverText, "DEFINE OverText org.apache.pig.piggybank.evaluation.Over('chararray')", ""),
    (Need::OverBoolean, "DEFINE OverBoolean org.apache.pig.piggybank.evaluation.Over('boolean')", ""),
    (Need::Stitch, "DEFINE Stitch org.apache.pig.piggybank.evaluation.Stitch()", ""),
];

/// What the script calls a function that a Set declares. No built-in has such a name.
pub fn user_function(session: &Session, function: &UserFunction) -> EcoString {
    match function.script {
        Some(_) => eco_format!("{}.{}", namespace(session, function), function.class),
        None => latin::stand_in(&function.name, "udf"),
    }
}

/// A file is registered once, under the name of its first function.
fn namespace(session: &Session, function: &UserFunction) -> EcoString {
    let first = session.functions.iter().find(|(_, other)| other.script == function.script);
    latin::stand_in(first.map_or(&function.name, |(_, first)| &first.name), "file")
}

fn not_registered(path: &str) -> Problem {
    Problem::pig_refuses(format_args!("`{path}`"), "it registers only jars, by a plain path")
}

impl Builder<'_> {
    pub fn preamble(&mut self) -> Vec<Statement> {
        let session = &self.plan.session;
        let mut statements = Vec::new();
        for (node, key, value) in session.settings.iter().filter(|(_, key, _)| !key.starts_with("hive.")) {
            statements.push(Statement::of(*node, format!("SET {key} {}", latin::quoted(value))));
        }
        for (node, path) in &session.resources {
            let is_open = self.plan.unbound.iter().any(|name| path.ends_with(&format!("${{{name}}}")));
            if !is_open && !path.to_lowercase().ends_with(".jar") {
                self.report(*node, not_registered(path));
            }
            statements.push(self.register(*node, path, ""));
        }
        for (index, (node, function)) in session.functions.iter().enumerate() {
            let class = self.constructor(*node, &function.class, &function.options);
            let is_first = session.functions[..index].iter().all(|(_, other)| other.script != function.script);
            statements.extend(match &function.script {
                None => Some(Statement::of(*node, format!("DEFINE {} {class}", user_function(session, function)))),
                Some((path, language)) => is_first.then(|| {
                    self.register(*node, path, &format!(" USING {language} AS {}", namespace(session, function)))
                }),
            });
        }
        let needed =
            DECLARATIONS.into_iter().filter(|(need, ..)| self.needs.has(*need)).map(|(_, text, why)| (text, why));
        statements
            .extend(ALWAYS.into_iter().chain(needed).map(|(text, why)| Statement::new(None, text.into()).why(why)));
        statements
    }

    fn register(&mut self, node: NodeId, path: &str, rest: &str) -> Statement {
        if path.contains(latin::breaks_path) {
            self.report(node, not_registered(path));
        }
        let upload = is_upload(path).then(|| path.into());
        Statement { upload, ..Statement::of(node, format!("REGISTER {}{rest}", latin::word(path))) }
    }

    pub fn constructor(&mut self, node: usize, class: &str, arguments: &[EcoString]) -> String {
        format!("{}({})", self.class_name(node, class), joined(arguments.iter().map(|it| latin::quoted(it)), ", "))
    }

    pub fn class_name(&mut self, node: usize, class: &str) -> EcoString {
        let is_part = |part: &str| crate::syntax::is_plain_word(part) && part.starts_with(char::is_alphabetic);
        if !class.split(['.', '$']).all(is_part) {
            self.report(node, Problem::pig_refuses(format_args!("the class `{class}`"), "it cannot spell that name"));
        }
        latin::word(class)
    }
}
