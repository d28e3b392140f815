//! Finds the end of a Thrift message as its bytes arrive, and looks at each of them once.

use super::thrift::{BOOL, BYTE, BYTES, DOUBLE, I16, I32, I64, LIST, MAP, MAX_DEPTH, Malformed, SET, STOP, STRUCT};

pub struct Extent {
    /// Where the next value begins, which may be beyond what has arrived.
    at: usize,
    /// What is still to come, the next at the end.
    awaited: Vec<Run>,
}

/// So many values, of two types in turn.
struct Run {
    types: [u8; 2],
    left: u64,
}

impl Run {
    fn one(code: u8) -> Self {
        Self { types: [code; 2], left: 1 }
    }
}

impl Default for Extent {
    /// A message is its version, the method's name, a sequence number and a struct.
    fn default() -> Self {
        Self { at: 0, awaited: [STRUCT, I32, BYTES, I32].map(Run::one).into() }
    }
}

impl Extent {
    /// `bytes` are all that have arrived.
    pub fn is_whole(&mut self, bytes: &[u8]) -> Result<bool, Malformed> {
        while let Some(run) = self.awaited.last_mut() {
            if run.left == 0 {
                self.awaited.pop();
                continue;
            }
            let Some(rest) = bytes.get(self.at..) else { return Ok(false) };
            let code = run.types[(run.left % 2) as usize];
            let count = |bytes: [&u8; 4]| u64::from(u32::from_be_bytes(bytes.map(|&byte| byte)));
            let (size, inner) = match (code, rest) {
                (BOOL | BYTE, _) | (STRUCT, [STOP, ..]) => (1, None),
                (I16, _) => (2, None),
                (I32, _) => (4, None),
                (I64 | DOUBLE, _) => (8, None),
                (BYTES, [a, b, c, d, ..]) => (4 + count([a, b, c, d]) as usize, None),
                (STRUCT, [field, ..]) => (3, Some(Run::one(*field))),
                (LIST | SET, [item, a, b, c, d, ..]) => (5, Some(Run { types: [*item; 2], left: count([a, b, c, d]) })),
                (MAP, [key, value, a, b, c, d, ..]) => {
                    (6, Some(Run { types: [*key, *value], left: 2 * count([a, b, c, d]) }))
                }
                (BYTES | STRUCT | LIST | SET | MAP, _) => return Ok(false),
                _ => return Err(Malformed("it holds a value of an unknown type")),
            };
            // A struct goes on after each field.
            if code != STRUCT || inner.is_none() {
                run.left -= 1;
            }
            self.at += size;
            self.awaited.extend(inner);
            if self.awaited.len() > 2 * MAX_DEPTH {
                return Err(Malformed("it is too deep"));
            }
        }
        Ok(self.at <= bytes.len())
    }
}
