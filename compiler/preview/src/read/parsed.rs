//! CSV, JSON and untidy files. The compiler's own rewrite takes their lines apart, a batch at a time, as on an engine.

use drover_compiler::Type;
use drover_compiler::plan::parsing::{Parsing, REJECT_COLUMNS};
use drover_compiler::plan::rewriter::{Rewriter, distinctly_named};
use drover_compiler::plan::usage::Usage;
use drover_compiler::plan::{NodeInfo, Op, Plan, Source};

use super::Reading;
use super::tidy::Tidy;
use crate::java::charsets::Charset;
use crate::run::Runner;
use crate::stop::{Outcome, lacks};
use crate::table::{Column, Table};
use crate::values::Value;

/// A batch has a plan of its own, which takes about as long to make as these take to read.
const FEWEST_LINES: usize = 16;
const BATCH_LINES: usize = 2048;
const BATCH_BYTES: usize = 1 << 20;

pub struct Reader {
    charset: Charset,
    tidy: Option<Tidy>,
    gives_rejects: bool,
    lines: Vec<Value>,
    bytes: usize,
    /// Of the batch's first line, from 0 at the header.
    position: u64,
    is_garbled: bool,
}

impl Reader {
    pub fn new(reading: &Reading, parsing: &Parsing) -> Outcome<Self> {
        let charset = Charset::named(reading.source.storage.format.encoding.as_deref().unwrap_or("UTF-8"))?;
        let (tidy, gives_rejects) = (Tidy::of(reading, parsing).ok(), parsing.gives_rejects);
        Ok(Self { charset, tidy, gives_rejects, lines: Vec::new(), bytes: 0, position: 0, is_garbled: false })
    }

    pub fn take(&mut self, reading: &mut Reading, line: &[u8], number: u64) -> Outcome {
        let format = &reading.source.storage.format;
        let Some(position) = (number - 1).checked_sub(format.title_rows.into()) else { return Ok(()) };
        let ((text, is_garbled), is_header) = (self.charset.decode(line), position == 0 && format.header);
        let may_be_tidy = !is_header && !is_garbled && !(1..FEWEST_LINES).contains(&self.lines.len());
        if let Some(values) = self.tidy.as_ref().filter(|_| may_be_tidy).and_then(|tidy| tidy.values(&text)) {
            self.flush(reading)?;
            if self.gives_rejects {
                return Ok(());
            }
            reading.rows += 1;
            let mut columns = reading.columns.iter_mut().take(reading.places.len()).zip(values);
            return columns.try_for_each(|(column, value)| column.add(value));
        } else if self.lines.is_empty() {
            self.position = position;
        }
        self.lines.push(text.as_ref().into());
        (self.bytes, self.is_garbled) = (self.bytes + line.len(), self.is_garbled || is_garbled);
        if is_header || self.lines.len() == BATCH_LINES || self.bytes > BATCH_BYTES {
            self.flush(reading)
        } else {
            Ok(())
        }
    }

    pub fn flush(&mut self, reading: &mut Reading) -> Outcome {
        if self.lines.is_empty() {
            return Ok(());
        }
        let (session, len) = (reading.session, self.lines.len());
        let plan = plan(reading, std::mem::take(&mut self.is_garbled));
        let lines = Column::of(&session.memory, self.lines.drain(..).map(Ok))?;
        let positions = Column::of(&session.memory, (self.position..).take(len).map(|it| Ok((it as i64).into())))?;
        let batch = Table { len, columns: vec![lines, Column::Constant(reading.path.into()), positions] };
        self.bytes = 0;

        let is_root = |id: &usize| matches!(plan.operators[*id].op, Op::Check { .. } | Op::Output { .. });
        let (roots, mut runner) =
            (Vec::from_iter((0..plan.operators.len()).filter(is_root)), Runner::new(session, &plan));
        let earlier = session.notes.take();
        runner.run(&plan, &Usage::of(&plan, true), &roots, &|_, _| Ok(batch.clone()))?;
        earlier.iter().chain(&runner.notes(&plan, &roots)).for_each(|note| session.note(note.kind, &note.message));
        roots.iter().try_for_each(|&root| runner.get(root).map(drop))?;
        let rows = &runner.get(plan.operators.len() - 1)?.table;
        for (index, values) in reading.columns.iter_mut().take(reading.places.len()).enumerate() {
            let column = rows.column(index).map_err(|stop| {
                if index < rows.columns.len() { stop } else { lacks("the keys of rejected lines in this sample") }
            })?;
            (0..rows.len).try_for_each(|row| values.add(column.get(row).clone()))?;
        }
        reading.rows += rows.len;
        Ok(())
    }
}

/// From a Scan of lines to an Output of the needed columns.
fn plan(reading: &Reading, is_garbled: bool) -> Plan {
    let mut source = Source { rewritten: false, ..reading.source.clone() };
    let format = &mut source.storage.format;
    // The titles are gone and the lines are found, so all that still counts is whether they have an end of their own.
    (source.storage.table, format.title_rows) = (None, 0);
    format.line_separator = format.line_separator.as_ref().map(|_| "end".into());
    // With an encoding, U+FFFD stands for bytes that make no sense.
    format.encoding = format.encoding.clone().or(is_garbled.then(|| "UTF-8".into()));
    let schema = match source.parsing.as_ref().is_some_and(|parsing| parsing.gives_rejects) {
        true => distinctly_named(REJECT_COLUMNS.map(|name| (name.into(), Type::String))),
        false => source.storage.schema.clone(),
    };
    let places = Vec::from_iter(reading.places.iter().copied().filter(|place| *place < schema.len()));
    let mut needed = places.clone();
    needed.sort_unstable();

    let mut plan = Plan { nodes: vec![NodeInfo { is_sound: true, ..NodeInfo::default() }], ..Plan::default() };
    let mut rewriter = Rewriter { plan: &mut plan, node: 0 };
    let rows = rewriter.parse(source, schema, Some(&needed), None);
    let all = rewriter.columns(rows);
    let chosen = rewriter.project(rows, places.iter().map(|&place| all[place].clone()).collect());
    let output = Op::Output { target: None, arrangement: Default::default() };
    rewriter.push(output, &[chosen], rewriter.schema(chosen).clone());
    plan
}
