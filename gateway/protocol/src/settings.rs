//! What a site's Hive must let a session set. `drover-gateway doctor` tries each.

/// All that a compiled job may set, besides the workflow's own.
pub const HIVE_SETTINGS: &[&str] = &[
    "hive.auto.convert.anti.join",
    "hive.auto.convert.join",
    "hive.cbo.rule.exclusion.regex",
    "hive.exec.compress.output",
    "hive.exec.dynamic.partition.mode",
    "hive.exec.max.dynamic.partitions",
    "hive.exec.max.dynamic.partitions.pernode",
    "hive.local.time.zone",
    "hive.mapred.mode",
    "hive.msck.path.validation",
    "hive.optimize.constant.propagation",
    "hive.optimize.point.lookup",
    "hive.optimize.shared.work",
    "hive.optimize.sort.dynamic.partition.threshold",
    "hive.ppd.remove.duplicatefilters",
    "hive.remove.orderby.in.subquery",
    "hive.resultset.use.unique.column.names",
    "hive.tez.union.flatten.subdirectories",
    "hive.variable.substitute",
    "hive.vectorized.execution.enabled",
    "hive.vectorized.execution.mapjoin.native.enabled",
    "hive.vectorized.execution.ptf.enabled",
    "hive.vectorized.input.format.supports.enabled",
    "hive.vectorized.use.checked.expressions",
    "hive.vectorized.use.vector.serde.deserialize",
    "mapreduce.output.fileoutputformat.compress.codec",
];

/// And those for a Hive before 4.0.
pub const OLDER_HIVE_SETTINGS: &[&str] = &[
    "hive.cbo.enable",
    "hive.compute.query.using.stats",
    "hive.input.format",
    "hive.merge.mapfiles",
    "hive.merge.smallfiles.avgsize",
    "hive.merge.tezfiles",
    "hive.optimize.sort.dynamic.partition",
    "hive.stats.column.autogather",
    "hive.strict.checks.cartesian.product",
    "mapreduce.input.fileinputformat.input.dir.recursive",
];
