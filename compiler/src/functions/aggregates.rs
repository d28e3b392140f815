use super::vocabulary::*;
use crate::types::MAX_PRECISION;

const fn aggregate(
    usage: &'static str,
    parameters: &'static [Parameter],
    returns: Rule,
    help: &'static str,
) -> Function {
    Function { is_aggregate: true, ..scalar(usage, parameters, returns, help) }
}

const MEASURE: Parameter = of(Family::NUMBER.or(Family::TEXT).or(Family::TIMESTAMP));
const QUANTITY: Parameter = of(Family::NUMBER.or(Family::TIMESTAMP));
const PAIR: &[Parameter] = &[QUANTITY; 2];
const FRACTIONS: Parameter = of(Family::NUMBER.or(Family::ARRAY));
const FIXED_FRACTIONS: Parameter = constant(of(FRACTIONS.family.without(Family::INTEGER)));
const ORDERED: Parameter = of(Family::ANY.without(Family::MAP));

#[rustfmt::skip]
pub const FUNCTIONS: &[Function] = &[
    aggregate("count([value, ...])", &[ANY], BIGINT, "The rows, for `*`, or those where the value is not null. After DISTINCT it takes several values."),
    aggregate("sum(number)", &[MEASURE], sum, "The total. Null if there is no value."),
    aggregate("avg(number)", &[MEASURE], average, "The mean of the values that are not null."),
    aggregate("min(value)", &[ORDERED], FIRST, "The smallest value."),
    aggregate("max(value)", &[ORDERED], FIRST, "The largest value."),
    aggregate("collect_list(value)", &[ANY], collected, "The values that are not null, in no fixed order.").changing(Stability::PerStatement),
    aggregate("collect_set(value)", &[ANY], collected, "The different values that are not null.").changing(Stability::PerStatement),
    aggregate("approx_distinct(value)", &[of(Family::SCALAR.or(Family::STRUCT))], BIGINT, "An estimate of the number of different values."),
    aggregate("variance(number)", &[MEASURE], DOUBLE, "The variance of a population.").or(&["var_pop"]).needing(Needs::StableVariance),
    aggregate("var_samp(number)", &[MEASURE], of_sample, "The variance of a sample.").needing(Needs::StableVariance),
    aggregate("stddev(number)", &[MEASURE], DOUBLE, "The standard deviation of a population.").or(&["stddev_pop", "std"]).needing(Needs::StableVariance),
    aggregate("stddev_samp(number)", &[MEASURE], of_sample, "The standard deviation of a sample.").needing(Needs::StableVariance),
    aggregate("corr(y, x)", PAIR, DOUBLE, "Pearson's correlation."),
    aggregate("covar_pop(y, x)", PAIR, DOUBLE, "The covariance of a population."),
    aggregate("covar_samp(y, x)", PAIR, DOUBLE, "The covariance of a sample."),
    aggregate("regr_slope(y, x)", PAIR, DOUBLE, "The slope of the least-squares line."),
    aggregate("regr_intercept(y, x)", PAIR, DOUBLE, "Where the least-squares line meets x = 0."),
    aggregate("regr_r2(y, x)", PAIR, DOUBLE, "How much of the variance the least-squares line explains."),
    aggregate("regr_count(y, x)", PAIR, BIGINT, "The pairs with no null."),
    aggregate("regr_avgx(y, x)", PAIR, |pair| average(&pair[1..]), "The mean x of the pairs with no null."),
    aggregate("regr_avgy(y, x)", PAIR, average, "The mean y of the pairs with no null."),
    aggregate("regr_sxx(y, x)", PAIR, DOUBLE, "The sum of squared deviations of x."),
    aggregate("regr_syy(y, x)", PAIR, DOUBLE, "The sum of squared deviations of y."),
    aggregate("regr_sxy(y, x)", PAIR, DOUBLE, "The sum of the products of deviations."),
    aggregate("percentile(whole, fraction)", &[WHOLE, FRACTIONS], percentiles, "The exact percentile of whole numbers. An array of fractions gives an array."),
    aggregate("percentile_approx(number, fraction[, buckets])", &[QUANTITY, FIXED_FRACTIONS, constant(WHOLE)], percentiles, "An estimated percentile.").changing(Stability::PerStatement),
    aggregate("percentile_cont(number, fraction)", &[NUMBER, FRACTIONS], percentiles, "The interpolated percentile. Also `percentile_cont(fraction) WITHIN GROUP (ORDER BY number)`."),
    aggregate("percentile_disc(number, fraction)", &[NUMBER, FRACTIONS], percentiles, "The first value at or past the percentile. It takes WITHIN GROUP too."),
    aggregate("histogram_numeric(number, buckets)", &[NUMBER, constant(SMALL)], |_| Some(records([("x", Type::Double), ("y", Type::Double)])), "Bucket centres and heights.").changing(Stability::PerStatement),
    aggregate("ngrams(sentences, n, count[, precision])", &[ARRAY, constant(WHOLE), constant(WHOLE), constant(WHOLE)], ngrams, "The commonest runs of n words."),
    aggregate("context_ngrams(sentences, context, count[, precision])", &[ARRAY, constant(ARRAY), constant(WHOLE), constant(WHOLE)], ngrams, "The commonest words at the nulls of a context."),
];

fn sum(operands: &[Expr]) -> Option<Type> {
    Some(match operands[0].data_type {
        Type::Unknown => Type::Unknown,
        Type::Decimal(precision, scale) => Type::Decimal((precision + 10).min(MAX_PRECISION), scale),
        ref whole if whole.is(Family::INTEGER) => Type::BigInt,
        _ => Type::Double,
    })
}

fn average(operands: &[Expr]) -> Option<Type> {
    Some(match operands[0].data_type {
        Type::Unknown => Type::Unknown,
        Type::Decimal(precision, scale) => {
            let wider = (scale + 4).min(MAX_PRECISION - (precision - scale));
            Type::Decimal(precision - scale + wider, wider)
        }
        _ => Type::Double,
    })
}

fn of_sample(operands: &[Expr]) -> Option<Type> {
    (!matches!(operands[0].data_type, Type::Char(_) | Type::Varchar(_))).then_some(Type::Double)
}

fn collected(operands: &[Expr]) -> Option<Type> {
    Some(Type::array(operands[0].data_type.clone()))
}

fn percentiles(operands: &[Expr]) -> Option<Type> {
    Some(if operands[1].data_type.is(Family::ARRAY) { Type::array(Type::Double) } else { Type::Double })
}

fn ngrams(operands: &[Expr]) -> Option<Type> {
    let is_words =
        |array: &Expr| !array.data_type.is(Family::ARRAY) || array.data_type.holds(&mut |part| *part == Type::String);
    operands
        .iter()
        .all(is_words)
        .then(|| records([("ngram", Type::array(Type::String)), ("estfrequency", Type::Double)]))
}

fn records(fields: [(&str, Type); 2]) -> Type {
    Type::array(Type::record(fields.map(|(name, data_type)| (name.into(), data_type))))
}
