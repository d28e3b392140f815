//! The settings that a script needs, each with its reason. Each was seen to matter on Hive 4.0.1.

use drover_protocol::{Purpose, is_upload};

use super::older;
use super::sql::Text;
use super::steps::Statement;
use crate::plan::{HiveVersion, NodeId, Plan};
use crate::syntax::quote_name;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Setting {
    TimeZone,
    NoAntiJoinRewrite,
    PlainMapJoins,
    NoMapJoins,
    NoRangeRewrite,
    NoConstantPropagation,
    CheckedIntegers,
    StableVariance,
    NoDecimal64,
    PlainComplexValues,
    LateralViews,
    Windows,
    InnerSorts,
    FlatUnions,
    AnyPartitionFolders,
    DynamicPartitions,
    PartitionsKeepOrder,
    OwnLineEnds,
    /// Slows a whole statement, so it holds only for those that need it.
    RowByRow,
}

/// A set of them.
#[derive(Clone, Copy, Default)]
pub struct Settings(u32);

impl Settings {
    pub fn add(&mut self, setting: Setting) {
        self.0 |= 1 << setting as u32;
    }

    pub fn has(self, setting: Setting) -> bool {
        self.0 & 1 << setting as u32 != 0
    }

    pub fn take(&mut self, setting: Setting) -> bool {
        let had = self.has(setting);
        self.0 &= !(1 << setting as u32);
        had
    }
}

/// Those that right rows depend on are needed, and the others hints.
#[rustfmt::skip]
const TABLE: [(Setting, &str, &str, Purpose, &str); 19] = [
    (Setting::NoAntiJoinRewrite, "hive.auto.convert.anti.join", "false", Purpose::NeededSetting, "Hive turns some outer joins into anti joins, and loses rows."),
    (Setting::PlainMapJoins, "hive.vectorized.execution.mapjoin.native.enabled", "false", Purpose::NeededSetting, "The fastest map join loses or changes rows where keys are repeated."),
    (Setting::NoMapJoins, "hive.auto.convert.join", "false", Purpose::NeededSetting, "A map join repeats an outer join's row that fails a test of its own side."),
    (Setting::NoRangeRewrite, "hive.optimize.point.lookup", "false", Purpose::NeededSetting, "Hive turns two comparisons into a BETWEEN, which is null whenever a bound is."),
    (Setting::NoConstantPropagation, "hive.optimize.constant.propagation", "false", Purpose::NeededSetting, "Hive may drop a test for null that stands beside another test."),
    (Setting::CheckedIntegers, "hive.vectorized.use.checked.expressions", "true", Purpose::NeededSetting, "Without this, an integer that overflows wraps in some places and not in others."),
    (Setting::StableVariance, "hive.cbo.rule.exclusion.regex", "HiveAggregateReduceFunctionsRule", Purpose::NeededSetting, "The optimizer would take a variance from sums of squares, which loses its digits."),
    (Setting::NoDecimal64, "hive.vectorized.input.format.supports.enabled", "none", Purpose::NeededSetting, "Keeps short decimals off a fast path that gives wrong values."),
    (Setting::PlainComplexValues, "hive.vectorized.use.vector.serde.deserialize", "false", Purpose::NeededSetting, "The fast reader of text takes an empty array or map for one with a null in it, and ignores encodings."),
    (Setting::LateralViews, "hive.ppd.remove.duplicatefilters", "false", Purpose::NeededSetting, "Without this, Hive can lose a filter after a LATERAL VIEW."),
    (Setting::LateralViews, "hive.optimize.shared.work", "false", Purpose::NeededSetting, "Hive mixes up the columns where two LATERAL VIEWs share a scan."),
    (Setting::Windows, "hive.vectorized.execution.ptf.enabled", "false", Purpose::NeededSetting, "Windows are computed row by row, as Drover has tested them."),
    (Setting::InnerSorts, "hive.remove.orderby.in.subquery", "false", Purpose::NeededSetting, "Without this, Hive drops a SORT BY that is not the last thing in its statement."),
    (Setting::FlatUnions, "hive.tez.union.flatten.subdirectories", "true", Purpose::NeededSetting, "Without this, the files of a union lie in subfolders."),
    (Setting::AnyPartitionFolders, "hive.msck.path.validation", "ignore", Purpose::NeededSetting, "Without this, a stray folder or an escaped value stops the search for partitions."),
    (Setting::DynamicPartitions, "hive.exec.dynamic.partition.mode", "nonstrict", Purpose::Hint, "The rows choose their partitions, and there may be more than Hive's usual 100."),
    (Setting::DynamicPartitions, "hive.exec.max.dynamic.partitions", "10000", Purpose::Hint, ""),
    (Setting::DynamicPartitions, "hive.exec.max.dynamic.partitions.pernode", "10000", Purpose::Hint, ""),
    (Setting::PartitionsKeepOrder, "hive.optimize.sort.dynamic.partition.threshold", "-1", Purpose::NeededSetting, "Without this, Hive sorts the rows again by partition, and their order is lost."),
];

/// How the keys above begin that an older Hive needs too, from which version on. It refuses a key that it lacks.
const OLDER_KEYS: [(HiveVersion, &str); 7] = [
    (HiveVersion::V2_3, "hive.auto.convert.join"),
    (HiveVersion::V2_3, "hive.optimize.point.lookup"),
    (HiveVersion::V2_3, "hive.ppd."),
    (HiveVersion::V2_3, "hive.msck."),
    (HiveVersion::V2_3, "hive.exec."),
    (HiveVersion::V3_1, "hive.optimize.shared.work"),
    (HiveVersion::V3_1, "hive.remove.orderby."),
];

const BOTH: &[HiveVersion] = &[HiveVersion::V2_3, HiveVersion::V3_1];

/// The versions, when they need it if not always, and the rest as above.
type OlderRow = (&'static [HiveVersion], Option<Setting>, &'static str, &'static str, Purpose, &'static str);

#[rustfmt::skip]
const OLDER_TABLE: [OlderRow; 13] = [
    (BOTH, None, "hive.cbo.enable", "false", Purpose::NeededSetting, "This version's optimizer takes arrays, maps and structs for never null, among other faults."),
    (BOTH, None, "hive.optimize.constant.propagation", "false", Purpose::NeededSetting, "It would take `NULL AND x` for null."),
    (BOTH, None, "hive.vectorized.execution.enabled", "false", Purpose::NeededSetting, "Only row by row does it give Hive 4.0's values."),
    (BOTH, None, "mapreduce.input.fileinputformat.input.dir.recursive", "true", Purpose::NeededSetting, "Reads the folders inside a source too, as Hive 4.0 does."),
    (BOTH, None, "hive.merge.mapfiles", "true", Purpose::NeededSetting, "Only by way of a possible merge does an overwrite that writes no file remove the old ones."),
    (BOTH, None, "hive.merge.tezfiles", "true", Purpose::NeededSetting, ""),
    (BOTH, None, "hive.merge.smallfiles.avgsize", "0", Purpose::NeededSetting, "The merge itself must never run, as it can lose every row of an ORC table."),
    (&[HiveVersion::V2_3], None, "hive.compute.query.using.stats", "false", Purpose::NeededSetting, "Without this, Hive may count an external table's rows from stale statistics."),
    (&[HiveVersion::V2_3], None, "hive.strict.checks.cartesian.product", "false", Purpose::Hint, "Without this, Hive refuses a join that has no equality."),
    (&[HiveVersion::V3_1], None, "hive.stats.column.autogather", "false", Purpose::Hint, "Saves a job after each INSERT, which can fail where the output is compressed."),
    (&[HiveVersion::V3_1], Some(Setting::TimeZone), ZONE, "UTC", Purpose::NeededSetting, "Only some functions follow this zone, so the queries convert from UTC themselves."),
    (BOTH, Some(Setting::OwnLineEnds), "hive.input.format", "org.apache.hadoop.hive.ql.io.HiveInputFormat", Purpose::NeededSetting, "Where it combines files, Hive ignores their line separator."),
    (BOTH, Some(Setting::PartitionsKeepOrder), "hive.optimize.sort.dynamic.partition", "false", Purpose::NeededSetting, "Without this, Hive sorts the rows again by partition, and their order is lost."),
];

pub const ZONE: &str = "hive.local.time.zone";

fn set(key: &str, value: &str, purpose: Purpose) -> Statement {
    Statement::new(["SET ", key, "=", value].concat()).purpose(purpose)
}

/// What opens the session: the workflow's own settings, resources and functions, then what its statements need.
pub fn opening(plan: &Plan, needed: Settings) -> Vec<Statement> {
    let session = &plan.session;
    let own = |node: NodeId, statement: Statement| Statement { node: Some(node), ..statement };
    let is_older = older::is_older(plan);
    // For an older Hive the queries apply the zone themselves.
    let settings = session.settings.iter().filter(|(_, key, _)| !is_older || key != ZONE);
    let mut statements: Vec<_> =
        settings.map(|(node, key, value)| own(*node, set(key, value, Purpose::Work))).collect();
    for (node, path) in &session.resources {
        let kind = if path.to_lowercase().ends_with(".jar") || path.ends_with('}') { "JAR" } else { "FILE" };
        let upload = is_upload(path).then(|| path.into());
        statements.push(own(*node, Statement { upload, ..Statement::new(format!("ADD {kind} {path}")) }));
    }
    for (node, function) in &session.functions {
        let text = format!("CREATE TEMPORARY FUNCTION {} AS {}", quote_name(&function.name), Text(&function.class));
        statements.push(own(*node, Statement::new(text)));
    }
    if !is_older && needed.has(Setting::TimeZone) && (session.time_zone.is_some() || session.setting(ZONE).is_none()) {
        let zone = set(ZONE, session.time_zone.as_deref().unwrap_or("UTC"), Purpose::NeededSetting);
        statements.push(zone.why("Times follow the workflow's zone, not the server's."));
    }
    let has_key = |key: &str| {
        !is_older || OLDER_KEYS.iter().any(|&(since, start)| since <= plan.hive_version && key.starts_with(start))
    };
    let usual = TABLE.into_iter().filter(|(setting, key, ..)| needed.has(*setting) && has_key(key));
    let older = OLDER_TABLE.into_iter().filter(|(versions, setting, ..)| {
        versions.contains(&plan.hive_version) && setting.is_none_or(|setting| needed.has(setting))
    });
    let older = older.map(|(_, _, key, value, purpose, why)| (key, value, purpose, why));
    for (key, value, purpose, why) in older.chain(usual.map(|(_, key, value, purpose, why)| (key, value, purpose, why)))
    {
        if key == ZONE || session.setting(key).is_none_or(|own| purpose == Purpose::NeededSetting && own != value) {
            statements.push(set(key, value, purpose).why(why));
        }
    }
    statements
}

/// The statements that set a key for a while, and put it back.
pub fn for_a_while(plan: &Plan, key: &str, value: &str, why: &'static str) -> [Statement; 2] {
    let undo = plan
        .session
        .setting(key)
        .map_or_else(|| Statement::new(format!("RESET {key}")), |own| set(key, own, Purpose::Work));
    [set(key, value, Purpose::NeededSetting).why(why), undo]
}

/// An older Hive runs every statement so.
pub fn row_by_row(plan: &Plan) -> Option<[Statement; 2]> {
    let why = "Vectorized, an expression of the next statement gives wrong values.";
    (!older::is_older(plan)).then(|| for_a_while(plan, "hive.vectorized.execution.enabled", "false", why))
}

/// Lifts strict mode, if the workflow asks for it, from the checks that Drover adds.
pub fn lenient(plan: &Plan) -> Option<[Statement; 2]> {
    let is_strict =
        ["cartesian.product", "no.partition.filter"].into_iter().any(|check| plan.session.is_strict_about(check));
    is_strict.then(|| {
        for_a_while(
            plan,
            "hive.mapred.mode",
            "nonstrict",
            "Strict mode is for the workflow's queries, and would refuse these.",
        )
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_gateways_doctor_knows_each_key() {
        use drover_protocol::{HIVE_SETTINGS, OLDER_HIVE_SETTINGS};
        let all = [HIVE_SETTINGS, OLDER_HIVE_SETTINGS].concat();
        super::TABLE.iter().for_each(|(_, key, ..)| assert!(HIVE_SETTINGS.contains(key), "{key}"));
        super::OLDER_TABLE.iter().for_each(|(_, _, key, ..)| assert!(all.contains(key), "{key}"));
    }
}
