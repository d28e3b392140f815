//! Aggregates, which take a group's rows one by one and can tell their result after each.

use drover_compiler::Type;
use drover_compiler::plan::{Expr, Kind as Syntax};
use drover_compiler::syntax::Operator;
use drover_compiler::types::Family;
use foldhash::HashSet;

use crate::stop::{Outcome, fails, lacks};
use crate::values::cast::decimal;
use crate::values::{Decimal, Value};

#[derive(Clone, Copy)]
pub enum Kind {
    Count,
    Sum,
    /// Of that argument.
    Mean(usize),
    Min,
    Max,
    List,
    Set,
    Percentile {
        interpolates: bool,
    },
    Statistic(fn(&Moments) -> Option<f64>),
}

pub fn kind(name: &str) -> Option<Kind> {
    Some(match name {
        "count" | "regr_count" => Kind::Count,
        "sum" => Kind::Sum,
        "avg" | "regr_avgy" => Kind::Mean(0),
        "regr_avgx" => Kind::Mean(1),
        "min" => Kind::Min,
        "max" => Kind::Max,
        "collect_list" => Kind::List,
        "collect_set" => Kind::Set,
        "percentile" | "percentile_cont" => Kind::Percentile { interpolates: true },
        "percentile_disc" => Kind::Percentile { interpolates: false },
        "variance" => Kind::Statistic(|it| Some(it.squares[0] / it.count)),
        "var_samp" => Kind::Statistic(|it| it.of_sample(it.squares[0])),
        "stddev" => Kind::Statistic(|it| Some((it.squares[0] / it.count).sqrt())),
        "stddev_samp" => Kind::Statistic(|it| it.of_sample(it.squares[0]).map(f64::sqrt)),
        "corr" => Kind::Statistic(|it| (it.xx != 0.0 && it.yy != 0.0).then(|| it.xy / it.yy.sqrt() / it.xx.sqrt())),
        "covar_pop" => Kind::Statistic(|it| Some(it.yx / it.count)),
        "covar_samp" => Kind::Statistic(|it| it.of_sample(it.yx)),
        "regr_slope" => Kind::Statistic(Moments::slope),
        "regr_intercept" => Kind::Statistic(|it| Some(it.y - it.slope()? * it.x)),
        "regr_r2" => {
            Kind::Statistic(|it| it.slope().map(|_| if it.yy == 0.0 { 1.0 } else { it.xy * it.xy / it.xx / it.yy }))
        }
        "regr_sxx" => Kind::Statistic(|it| Some(it.squares[1])),
        "regr_syy" => Kind::Statistic(|it| Some(it.squares[0])),
        "regr_sxy" => Kind::Statistic(|it| Some(it.xy)),
        _ => return None,
    })
}

/// Means and sums of deviations, updated in Hive's steps so that they round alike.
#[derive(Default)]
pub struct Moments {
    count: f64,
    sums: [f64; 2],
    /// The same as `yy` and `xx`, but as the variance computes them.
    squares: [f64; 2],
    x: f64,
    y: f64,
    xx: f64,
    xy: f64,
    yx: f64,
    yy: f64,
}

impl Moments {
    fn add(&mut self, y: f64, x: f64) {
        let (dx, dy) = (x - self.x, y - self.y);
        self.count += 1.0;
        self.sums = [self.sums[0] + y, self.sums[1] + x];
        self.x += dx / self.count;
        self.y += dy / self.count;
        if self.count > 1.0 {
            for ((squares, sum), value) in self.squares.iter_mut().zip(self.sums).zip([y, x]) {
                *squares += (self.count * value - sum).powi(2) / (self.count * (self.count - 1.0));
            }
            self.yx += dy * (x - self.x);
            self.xx += dx * (x - self.x);
            self.xy += dx * (y - self.y);
            self.yy += dy * (y - self.y);
        }
    }

    fn of_sample(&self, total: f64) -> Option<f64> {
        (self.count > 1.0).then(|| total / (self.count - 1.0))
    }

    fn slope(&self) -> Option<f64> {
        (self.xx != 0.0).then(|| self.xy / self.xx)
    }
}

pub struct Aggregate {
    kind: Kind,
    returns: Type,
    /// Whether it adds whole numbers as such.
    is_whole: bool,
    is_distinct: bool,
    is_descending: bool,
}

impl Aggregate {
    /// The aggregate that is called, and its arguments.
    pub fn of(call: &Expr) -> Outcome<(Self, &[Expr])> {
        match &call.kind {
            &Syntax::Operator(Operator::WithinGroup { descending }) => {
                Self::of(&call.operands[0]).map(|(it, arguments)| (Self { is_descending: descending, ..it }, arguments))
            }
            Syntax::Call { function, distinct } => {
                let kind =
                    kind(function.name()).ok_or_else(|| lacks(format_args!("the function {}", function.name())))?;
                let is_distinct = *distinct || matches!(kind, Kind::Set);
                let is_whole = matches!(&call.operands[..], [only] if only.data_type.is(Family::INTEGER));
                Ok((
                    Self { kind, is_whole, returns: call.data_type.clone(), is_distinct, is_descending: false },
                    &call.operands,
                ))
            }
            Syntax::Opaque { name, .. } => Err(lacks(format_args!("the function {name}, which is not built in"))),
            _ => Err(lacks("this aggregate")),
        }
    }

    /// Whether its result shows the order of the rows.
    pub fn collects(&self) -> bool {
        matches!(self.kind, Kind::List | Kind::Set)
    }

    pub fn bytes_per_row(&self) -> usize {
        if matches!(self.kind, Kind::List | Kind::Percentile { .. }) { size_of::<Value>() } else { 0 }
    }

    pub fn start(&self) -> Total<'_> {
        let value = match (self.kind, &self.returns) {
            (Kind::Sum | Kind::Mean(_), Type::Decimal(..)) => Decimal::from(0).into(),
            (Kind::Sum | Kind::Mean(_), _) if self.is_whole => 0.into(),
            (Kind::Sum | Kind::Mean(_), _) => 0.0.into(),
            _ => Value::Null,
        };
        Total { of: self, count: 0, value, values: Vec::new(), moments: Moments::default(), seen: HashSet::default() }
    }
}

/// The order of `min`, in which a null inside a value is the largest.
fn nulls_last(a: &Value, b: &Value) -> std::cmp::Ordering {
    let inside = a.items().iter().zip(b.items()).map(|(a, b)| nulls_last(a, b)).find(|order| order.is_ne());
    a.is_null().cmp(&b.is_null()).then_with(|| inside.unwrap_or_else(|| a.cmp(b)))
}

pub struct Total<'a> {
    of: &'a Aggregate,
    count: i64,
    /// The sum, the extreme, or a percentile's fractions.
    value: Value,
    values: Vec<Value>,
    moments: Moments,
    seen: HashSet<Vec<Value>>,
}

impl Total<'_> {
    /// A row with a null does not count.
    pub fn add(&mut self, arguments: &[Value]) {
        if arguments.iter().any(Value::is_null) || self.of.is_distinct && !self.seen.insert(arguments.to_vec()) {
            return;
        }
        self.count += 1;
        let Some(first) = arguments.first() else { return };
        match self.of.kind {
            Kind::Sum => _ = self.add_to_sum(first),
            // Text that is no number does not count in a mean, though it makes a sum 0.
            Kind::Mean(index) => self.count -= i64::from(!self.add_to_sum(&arguments[index])),
            Kind::Min if self.count == 1 || nulls_last(first, &self.value).is_lt() => self.value = first.clone(),
            Kind::Max if *first > self.value => self.value = first.clone(),
            Kind::List => self.values.push(first.clone()),
            Kind::Set => self.values.push(first.as_key()),
            Kind::Percentile { .. } => {
                self.values.push(first.clone());
                self.value = arguments[1].clone();
            }
            Kind::Statistic(_) if let Some(y) = first.double() => {
                self.moments.add(y, arguments.get(1).and_then(Value::double).unwrap_or(0.0));
            }
            _ => {}
        }
    }

    fn add_to_sum(&mut self, value: &Value) -> bool {
        match &mut self.value {
            Value::Int(sum) => *sum = sum.wrapping_add(value.int()),
            Value::Double(sum) => return value.double().map(|number| *sum += number).is_some(),
            Value::Decimal(sum) => self.value = decimal(value).and_then(|number| sum.plus(number)).into(),
            _ => {}
        }
        true
    }

    /// The work that [`Total::result`] takes.
    pub fn size(&self) -> usize {
        self.values.len()
    }

    pub fn result(&mut self) -> Outcome<Value> {
        let result = match (self.of.kind, &self.value) {
            (Kind::Count, _) => self.count.into(),
            (Kind::List | Kind::Set, _) => Value::Array(self.values[..].into()),
            _ if self.count == 0 => Value::Null,
            (Kind::Mean(_), Value::Decimal(sum)) => sum.over(self.count.into()).into(),
            (Kind::Mean(_), sum) => sum.double().map(|sum| sum / self.count as f64).into(),
            (Kind::Percentile { interpolates }, _) => self.percentiles(interpolates)?,
            (Kind::Statistic(of), _) => of(&self.moments).filter(|_| self.moments.count > 0.0).into(),
            (_, value) => value.clone(),
        };
        if self.of.returns.is(Family::DECIMAL) {
            crate::values::cast::cast(result, &self.of.returns)
        } else {
            Ok(result)
        }
    }

    fn percentiles(&mut self, interpolates: bool) -> Outcome<Value> {
        self.values.sort_by(|a, b| if self.of.is_descending { b.cmp(a) } else { a.cmp(b) });
        let percentile = |fraction: &Value| {
            let fraction = fraction.double().filter(|it| (0.0..=1.0).contains(it));
            let place = (self.count - 1) as f64 * fraction.ok_or_else(|| fails("A percentile must be from 0 to 1"))?;
            let [low, high] =
                [place.floor(), place.ceil()].map(|it| self.values[it as usize].double().unwrap_or(f64::NAN));
            let between = (place.ceil() - place) * low + (place - place.floor()) * high;
            Ok(Value::Double(if interpolates && low != high { between } else { high }))
        };
        match &self.value {
            Value::Array(fractions) => fractions.iter().map(percentile).collect::<Outcome<_>>().map(Value::Array),
            fraction => percentile(fraction),
        }
    }
}
