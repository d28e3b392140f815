//! Comments become the notes of the nodes that they stand by.

use std::ops::Range;

use drover_compiler::syntax::statements::parts;

use super::Lowering;
use crate::hive::graph::StepId;
use crate::hive::script::comment_in;

/// Those inside a statement, each with its byte.
pub fn comments(text: &str) -> Vec<(usize, &str)> {
    let parts = parts(if text.contains("--") || text.contains("/*") { text } else { "" }, true);
    parts.filter_map(|(part, range)| Some((range.start, comment_in(part, &text[range])?))).collect()
}

impl Lowering<'_, '_> {
    pub(super) fn note(&mut self, step: StepId, comments: &[&str]) {
        let note = &mut self.graph.steps[step].note;
        comments.iter().flat_map(|comment| comment.split('\n')).for_each(|line| note.extend([line.trim(), "\n"]));
    }

    /// Gives the node the comments in these bytes that no other has taken.
    pub(super) fn take_comments(&mut self, step: StepId, bytes: Range<usize>) {
        let [start, end] = [bytes.start, bytes.end].map(|byte| self.own.comments.partition_point(|(at, _)| *at < byte));
        let taken: Vec<&str> = self.own.comments.drain(start..end).map(|(_, comment)| comment).collect();
        self.note(step, &taken);
    }
}
