use super::vocabulary::*;

#[rustfmt::skip]
pub const FUNCTIONS: &[Function] = &[
    scalar("if(condition, then, else)", &[TRUTH, ANY, ANY], |operands| common(&operands[1..]), "`then` if the condition is true, and `else` if it is false or null."),
    scalar("coalesce(value, ...)", &[ANY], |operands| common(operands), "The first value that is not null.").or(&["nvl"]),
    scalar("nullif(value, other)", &[SCALAR, SCALAR], null_if, "Null if the two are equal, and else the first."),
    scalar("isnull(value)", &[ANY], BOOLEAN, "Whether it is null."),
    scalar("isnotnull(value)", &[ANY], BOOLEAN, "Whether it is not null."),
    scalar("greatest(value, other, ...)", &[SCALAR], extreme, "The largest. Null if any is null."),
    scalar("least(value, other, ...)", &[SCALAR], extreme, "The smallest. Null if any is null."),
    scalar("assert_true(condition)", &[TRUTH], |_| Some(Type::Void), "Fails the run where it is evaluated on a condition that is not true.").changing(Stability::PerStatement),
    scalar("hash(value, ...)", &[ANY], INT, "Hive's hash of the values."),
    scalar("murmur_hash(value, ...)", &[ANY], INT, "The Murmur3 hash that Hive buckets by.").needing(Needs::RowByRow),
    scalar("md5(bytes)", &[of(TEXTUAL.family.or(Family::BINARY))], STRING, "The MD5 digest, in hex."),
    scalar("sha1(bytes)", &[of(TEXTUAL.family.or(Family::BINARY))], STRING, "The SHA-1 digest, in hex.").or(&["sha"]),
    scalar("sha2(bytes, bits)", &[BYTES, constant(SMALL)], STRING, "The SHA-2 digest of 224, 256, 384 or 512 bits, in hex."),
    scalar("crc32(bytes)", &[of(TEXTUAL.family.or(Family::BINARY))], BIGINT, "The CRC-32 checksum."),
    scalar("aes_encrypt(bytes, key)", &[BYTES, BYTES], BINARY, "Encrypts with a key of 16, 24 or 32 bytes."),
    scalar("aes_decrypt(binary, key)", &[of(Family::BINARY), BYTES], BINARY, "Undoes `aes_encrypt`."),
    scalar("mask(value[, upper, lower, digit, ...])", &[SCALAR, constant(SCALAR)], masked, "Hides letters and digits."),
    scalar("mask_first_n(value[, n, ...])", &[SCALAR, constant(WHOLE), constant(SCALAR)], masked, "Hides the first n characters."),
    scalar("mask_last_n(value[, n, ...])", &[SCALAR, constant(WHOLE), constant(SCALAR)], masked, "Hides the last n characters."),
    scalar("mask_show_first_n(value[, n, ...])", &[SCALAR, constant(WHOLE), constant(SCALAR)], masked, "Hides all but the first n characters."),
    scalar("mask_show_last_n(value[, n, ...])", &[SCALAR, constant(WHOLE), constant(SCALAR)], masked, "Hides all but the last n characters."),
    scalar("mask_hash(value)", &[SCALAR], masked, "A digest in place of text. Null for other types."),
    scalar("uuid()", &[], STRING, "A random UUID.").changing(Stability::PerCall),
    scalar("typeof(value)", &[ANY], STRING, "The name of its type."),
    scalar("current_user()", &[], STRING, "The user that Hive acts as."),
    scalar("logged_in_user()", &[], STRING, "The user that logged in."),
    scalar("current_database()", &[], STRING, "The session's database.").or(&["current_schema"]),
    scalar("version()", &[], STRING, "Hive's version."),
    scalar("reflect(class, method, ...)", &[TEXT, TEXT, SCALAR], STRING, "Calls a Java method.").or(&["java_method"]).changing(Stability::PerCall),
    scalar("reflect2(value, method, ...)", &[SCALAR, constant(TEXT), SCALAR], UNKNOWN, "Calls a Java method of the value.").changing(Stability::PerCall),
];

/// Hive wants both from one group of types.
fn null_if(operands: &[Expr]) -> Option<Type> {
    let groups = [Family::NUMBER, Family::TEXT, Family::MOMENT, Family::BOOLEAN, Family::BINARY, Family::INTERVAL];
    groups
        .into_iter()
        .find(|group| operands.iter().all(|it| it.data_type.fits(*group)))
        .and(FIRST(operands))
        .filter(|first| *first != Type::Void)
}

fn extreme(operands: &[Expr]) -> Option<Type> {
    operands.iter().try_fold(Type::Void, |so_far, operand| coercion::comparison(&so_far, &operand.data_type))
}

fn masked(operands: &[Expr]) -> Option<Type> {
    Some(match &operands[0].data_type {
        Type::Decimal(..) => Type::Decimal(38, 18),
        Type::Char(_) => Type::Char(255),
        Type::Varchar(_) => Type::Varchar(u16::MAX),
        other => other.clone(),
    })
}
