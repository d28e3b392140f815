//! What an administrator can change, where Hive's authorisation refuses a statement.

pub const ALLOWED_SETTINGS: &str = "hive.security.authorization.sqlstd.confwhitelist.append";

/// For what Hive `said`, if that is such a refusal.
pub fn remedy(said: &str) -> Option<String> {
    let key = said.split_once("Cannot modify ").and_then(|(_, rest)| rest.split_once(" at runtime"));
    if let Some((key, reason)) = key {
        return Some(match reason.contains("not in list") {
            true => format!("an administrator can add {key} to {ALLOWED_SETTINGS}"),
            false => format!("an administrator can take {key} out of hive.conf.restricted.list"),
        });
    }
    let remedy = if said.contains("UDF ") && said.contains(" is not allowed") {
        "an administrator can take it out of hive.server2.builtin.udf.blacklist"
    } else if !said.contains("does not have following privileges") {
        return None;
    } else if said.contains("ADMIN PRIVILEGE") {
        "this takes a user of hive.users.in.admin.role, after SET ROLE ADMIN"
    } else if said.contains("_URI") {
        "with hive.security.authorization.enabled, even to read a folder the user must own it and be allowed to write \
         there, while a table that exists takes only a GRANT"
    } else {
        "with hive.security.authorization.enabled, the owner must GRANT them"
    };
    Some(remedy.to_owned())
}
