//! A short cut for the lines that are beyond doubt. The plan's regular expressions take fifty times as long to cut one.
//! `None` always means that the plan must judge the line.

mod fields;
mod members;

use drover_compiler::Type;
use drover_compiler::plan::parsing::{NumberMarks, Parsing};
use drover_compiler::plan::{Expr, FileKind, Kind};
use drover_compiler::types::Family;

use super::Reading;
use crate::expr::{At, Scope, Term};
use crate::session::Cache;
use crate::stop::Outcome;
use crate::table::Table;
use crate::values::Value;
use crate::values::fit::{Spelling, plain_whole};

/// Gets the text of each column that is wanted, in turn. That of a null is `None`.
type Take<'a> = &'a mut dyn FnMut(Option<&str>) -> Option<()>;

enum Cutter {
    Fields(fields::Cutter),
    Members(members::Cutter),
}

pub struct Tidy {
    cutter: Cutter,
    /// For the columns that are needed, and then any others that could have the line rejected.
    parsers: Vec<Parser>,
    /// Whether what does not fit is null.
    is_lenient: bool,
}

impl Tidy {
    pub fn of(reading: &Reading, parsing: &Parsing) -> Outcome<Self> {
        let storage = &reading.source.storage;
        let needed = if parsing.gives_rejects { &[][..] } else { &reading.places };
        let others = (0..storage.schema.len()).filter(|place| parsing.rejects && !needed.contains(place));
        let places = Vec::from_iter(needed.iter().copied().chain(others));
        Ok(Self {
            parsers: places.iter().map(|&place| Parser::of(reading, parsing, place)).collect::<Outcome<_>>()?,
            cutter: match storage.format.kind {
                FileKind::Json => Cutter::Members(members::Cutter::new(storage, &places)),
                _ => Cutter::Fields(fields::Cutter::new(storage, &places)),
            },
            is_lenient: !reading.source.strict && !parsing.rejects,
        })
    }

    pub fn values(&self, line: &str) -> Option<Vec<Value>> {
        if !line.is_ascii() && line.contains(['\u{fffd}', '\u{fdd0}']) {
            return None;
        }
        let mut values = Vec::with_capacity(self.parsers.len());
        let take = &mut |text: Option<&str>| {
            let value = text.map_or(Ok(Some(Value::Null)), |text| self.parsers[values.len()].read(text)).ok()?;
            value.or(self.is_lenient.then_some(Value::Null)).map(|value| values.push(value))
        };
        match &self.cutter {
            Cutter::Fields(cutter) => cutter.cut(line, take)?,
            Cutter::Members(cutter) => cutter.cut(line, take)?,
        }
        Some(values)
    }
}

enum Parser {
    Plain(Spelling),
    /// The plan's own expressions, for dates with a pattern, numbers with marks, and complex values.
    Planned {
        value: Term,
        misfits: Vec<Term>,
        known: Cache<Option<Value>>,
    },
}

impl Parser {
    fn of(reading: &Reading, parsing: &Parsing, place: usize) -> Outcome<Self> {
        let to = &reading.source.storage.schema[place].data_type;
        let has_marks = to.is(Family::NUMBER) && parsing.numbers != NumberMarks::default();
        if !has_marks && !to.is(Family::COMPLEX) && parsing.dates.iter().all(|(column, _)| *column != place) {
            return Spelling::of(to, true, reading.session).map(Self::Plain);
        }
        let ((value, misfits), table) =
            (parsing.read(place, Expr::leaf(Kind::Item(0), Type::String), to), Table::default());
        let scope = Scope::of(reading.session, &table);
        Ok(Self::Planned { value: scope.term(&value)?, misfits: scope.terms(&misfits)?, known: Cache::new(8192) })
    }

    /// `None` if the text does not fit.
    fn read(&self, text: &str) -> Outcome<Option<Value>> {
        const LONGEST_KNOWN: usize = 40;
        match self {
            Self::Plain(spelling) => match plain_whole(text.as_bytes(), &spelling.to) {
                Some(number) if spelling.to.is(Family::INTEGER) => Ok(Some(number.into())),
                _ => spelling.read(text),
            },
            Self::Planned { value, misfits, known } => {
                let compute = || {
                    let at = At { item: &[text.into()], ..At::default() };
                    let fits = misfits.iter().try_fold(true, |fits, misfit| Ok(fits && !misfit.holds(at)?))?;
                    fits.then(|| value.at(at)).transpose()
                };
                if text.len() > LONGEST_KNOWN { compute() } else { Ok((*known.get(text, compute)?).clone()) }
            }
        }
    }
}
