//! Cuts a text wherever its colour or its underline changes.

use std::ops::Range;

/// A part of a text, with the first of each kind of mark that covers it.
pub type Stretch<'a, A, B> = (&'a str, Option<A>, Option<B>);

/// `colours` are in order and do not overlap. Marks that do not fit the text are left out.
pub fn stretches<'a, A: Copy, B: Copy>(
    text: &'a str,
    colours: &[(Range<usize>, A)],
    underlines: &[(Range<usize>, B)],
) -> Vec<Stretch<'a, A, B>> {
    let ranges = colours.iter().map(|(range, _)| range).chain(underlines.iter().map(|(range, _)| range));
    let mut cuts: Vec<usize> = ranges.flat_map(|range| [range.start, range.end]).chain([0, text.len()]).collect();
    cuts.retain(|&cut| text.is_char_boundary(cut));
    cuts.sort_unstable();
    cuts.dedup();
    let stretch = |cuts: &[usize]| {
        let start = cuts[0];
        let colour = colours.get(colours.partition_point(|(range, _)| range.end <= start));
        let underline = underlines.iter().find(|(range, _)| range.contains(&start));
        (&text[start..cuts[1]], colour.filter(|it| it.0.contains(&start)).map(|it| it.1), underline.map(|it| it.1))
    };
    cuts.windows(2).map(stretch).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_underline_may_begin_inside_a_colour_or_lie_outside_the_text() {
        let found = super::stretches("'é' + x", &[(0..4, 'c')], &[(3..6, 'u'), (7..99, 'v')]);
        let expected = [
            ("'é", Some('c'), None),
            ("'", Some('c'), Some('u')),
            (" +", None, Some('u')),
            (" ", None, None),
            ("x", None, Some('v')),
        ];
        assert_eq!(found, expected);
    }
}
