//! Thrift's binary protocol, as a tree of values. Unknown fields cost nothing, so any server version decodes.

const VERSION: u32 = 0x8001_0000;
pub const MAX_DEPTH: usize = 32;
/// A value takes more room decoded than encoded, so the size of a message alone does not bound memory.
const MAX_VALUES: usize = 4_000_000;

pub const CALL: u8 = 1;
pub const REPLY: u8 = 2;

pub const STOP: u8 = 0;
pub const BOOL: u8 = 2;
pub const BYTE: u8 = 3;
pub const DOUBLE: u8 = 4;
pub const I16: u8 = 6;
pub const I32: u8 = 8;
pub const I64: u8 = 10;
pub const BYTES: u8 = 11;
pub const STRUCT: u8 = 12;
pub const MAP: u8 = 13;
pub const SET: u8 = 14;
pub const LIST: u8 = 15;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Bool(bool),
    Byte(i8),
    Double(f64),
    I16(i16),
    I32(i32),
    I64(i64),
    Bytes(Vec<u8>),
    Struct(Vec<(i16, Value)>),
    Map(Vec<(Value, Value)>),
    List(Vec<Value>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Message {
    pub kind: u8,
    pub method: String,
    pub sequence: i32,
    pub body: Value,
}

#[derive(Debug, PartialEq)]
pub struct Malformed(pub &'static str);

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Bytes(text.into())
    }
}

impl Value {
    pub fn field(&self, id: i16) -> Option<&Value> {
        self.fields().iter().find(|(own, _)| *own == id).map(|(_, value)| value)
    }

    pub fn fields(&self) -> &[(i16, Value)] {
        if let Self::Struct(fields) = self { fields } else { &[] }
    }

    pub fn items(&self) -> &[Value] {
        if let Self::List(items) = self { items } else { &[] }
    }

    pub fn bytes(&self) -> &[u8] {
        if let Self::Bytes(bytes) = self { bytes } else { &[] }
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(self.bytes()).into_owned()
    }

    pub fn integer(&self) -> Option<i64> {
        match *self {
            Self::Byte(number) => Some(number.into()),
            Self::I16(number) => Some(number.into()),
            Self::I32(number) => Some(number.into()),
            Self::I64(number) => Some(number),
            _ => None,
        }
    }

    fn code(&self) -> u8 {
        match self {
            Self::Bool(_) => BOOL,
            Self::Byte(_) => BYTE,
            Self::Double(_) => DOUBLE,
            Self::I16(_) => I16,
            Self::I32(_) => I32,
            Self::I64(_) => I64,
            Self::Bytes(_) => BYTES,
            Self::Struct(_) => STRUCT,
            Self::Map(_) => MAP,
            Self::List(_) => LIST,
        }
    }

    /// An empty collection is written as one of strings, the only kind that a request holds.
    fn write(&self, out: &mut Vec<u8>) {
        let length = |count: usize| (count as u32).to_be_bytes();
        match self {
            Self::Bool(flag) => out.push((*flag).into()),
            Self::Byte(number) => out.extend(number.to_be_bytes()),
            Self::Double(number) => out.extend(number.to_be_bytes()),
            Self::I16(number) => out.extend(number.to_be_bytes()),
            Self::I32(number) => out.extend(number.to_be_bytes()),
            Self::I64(number) => out.extend(number.to_be_bytes()),
            Self::Bytes(bytes) => {
                out.extend(length(bytes.len()));
                out.extend(bytes);
            }
            Self::Struct(fields) => {
                for (id, value) in fields {
                    out.push(value.code());
                    out.extend(id.to_be_bytes());
                    value.write(out);
                }
                out.push(STOP);
            }
            Self::Map(entries) => {
                out.extend(entries.first().map_or([BYTES; 2], |(key, value)| [key.code(), value.code()]));
                out.extend(length(entries.len()));
                for (key, value) in entries {
                    key.write(out);
                    value.write(out);
                }
            }
            Self::List(items) => {
                out.push(items.first().map_or(BYTES, Self::code));
                out.extend(length(items.len()));
                items.iter().for_each(|item| item.write(out));
            }
        }
    }
}

impl Message {
    pub fn encode(&self) -> Vec<u8> {
        let mut out = (VERSION | u32::from(self.kind)).to_be_bytes().to_vec();
        Value::from(self.method.as_str()).write(&mut out);
        out.extend(self.sequence.to_be_bytes());
        self.body.write(&mut out);
        out
    }

    pub fn decode(bytes: &[u8]) -> Result<Self, Malformed> {
        let mut reader = Reader { rest: bytes, values: 0 };
        let header = u32::from_be_bytes(reader.take()?);
        if header & !0xff != VERSION {
            return Err(Malformed("it is not in Thrift's binary protocol"));
        }
        let method = reader.value(BYTES, 0)?.text();
        let sequence = i32::from_be_bytes(reader.take()?);
        Ok(Self { kind: header as u8, method, sequence, body: reader.value(STRUCT, 0)? })
    }
}

struct Reader<'a> {
    rest: &'a [u8],
    values: usize,
}

const CUT_OFF: Malformed = Malformed("it is cut off");

impl Reader<'_> {
    fn take<const N: usize>(&mut self) -> Result<[u8; N], Malformed> {
        let (bytes, rest) = self.rest.split_first_chunk().ok_or(CUT_OFF)?;
        self.rest = rest;
        Ok(*bytes)
    }

    fn length(&mut self) -> Result<usize, Malformed> {
        Ok(u32::from_be_bytes(self.take()?) as usize)
    }

    fn value(&mut self, code: u8, depth: usize) -> Result<Value, Malformed> {
        self.values += 1;
        if depth > MAX_DEPTH || self.values > MAX_VALUES {
            return Err(Malformed("it is too deep or holds too many values"));
        }
        let depth = depth + 1;
        Ok(match code {
            BOOL => Value::Bool(self.take()? != [0]),
            BYTE => Value::Byte(i8::from_be_bytes(self.take()?)),
            DOUBLE => Value::Double(f64::from_be_bytes(self.take()?)),
            I16 => Value::I16(i16::from_be_bytes(self.take()?)),
            I32 => Value::I32(i32::from_be_bytes(self.take()?)),
            I64 => Value::I64(i64::from_be_bytes(self.take()?)),
            BYTES => {
                let length = self.length()?;
                Value::Bytes(self.rest.split_off(..length).ok_or(CUT_OFF)?.to_vec())
            }
            STRUCT => {
                let mut fields = Vec::new();
                while let [code @ 1..=u8::MAX] = self.take()? {
                    fields.push((i16::from_be_bytes(self.take()?), self.value(code, depth)?));
                }
                Value::Struct(fields)
            }
            MAP => {
                let [key, value] = self.take()?;
                let entries = (0..self.length()?).map(|_| Ok((self.value(key, depth)?, self.value(value, depth)?)));
                Value::Map(entries.collect::<Result<_, _>>()?)
            }
            SET | LIST => {
                let [item] = self.take()?;
                Value::List((0..self.length()?).map(|_| self.value(item, depth)).collect::<Result<_, _>>()?)
            }
            _ => return Err(Malformed("it holds a value of an unknown type")),
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::sample::Index;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::hive::extent::Extent;
    use crate::hive::rows;

    fn value() -> impl Strategy<Value = Value> {
        let leaf = prop_oneof![
            any::<bool>().prop_map(Value::Bool),
            any::<i8>().prop_map(Value::Byte),
            any::<f64>().prop_map(Value::Double),
            any::<i16>().prop_map(Value::I16),
            any::<i32>().prop_map(Value::I32),
            any::<i64>().prop_map(Value::I64),
            vec(any::<u8>(), 0..20).prop_map(Value::Bytes),
        ];
        leaf.prop_recursive(5, 60, 5, |inner| {
            // A collection has one type of item.
            let alike = vec(inner.clone(), 0..6).prop_map(|mut items| {
                let code = items.first().map(Value::code);
                items.retain(|item| Some(item.code()) == code);
                items
            });
            prop_oneof![
                vec((-1..5_i16, inner), 0..5).prop_map(Value::Struct),
                alike.clone().prop_map(Value::List),
                (alike.clone(), alike).prop_map(|(keys, values)| Value::Map(keys.into_iter().zip(values).collect())),
            ]
        })
    }

    fn message() -> impl Strategy<Value = Message> {
        (any::<u8>(), ".{0,12}", any::<i32>(), vec((0..5_i16, value()), 0..4)).prop_map(
            |(kind, method, sequence, fields)| Message { kind, method, sequence, body: Value::Struct(fields) },
        )
    }

    fn with_body(body: &[u8]) -> Vec<u8> {
        [b"\x80\x01\x00\x02\0\0\0\x01m\0\0\0\x07", body].concat()
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn a_message_decodes_to_itself(message in message()) {
            prop_assert_eq!(Message::decode(&message.encode()), Ok(message));
        }

        #[test]
        fn a_cut_message_is_refused(message in message(), cut: Index) {
            let bytes = message.encode();
            prop_assert_eq!(Message::decode(&bytes[..cut.index(bytes.len())]), Err(CUT_OFF));
        }

        #[test]
        fn its_end_is_found_however_it_arrives(message in message(), piece in 1..40_usize) {
            let (bytes, mut extent) = (message.encode(), Extent::default());
            for arrived in (0..bytes.len()).step_by(piece) {
                prop_assert_eq!(extent.is_whole(&bytes[..arrived]), Ok(false));
            }
            prop_assert_eq!(extent.is_whole(&bytes), Ok(true));
        }

        #[test]
        fn a_damaged_message_yields_no_more_than_it_holds(message in message(), place: Index, byte: u8) {
            let mut bytes = message.encode();
            *place.get_mut(&mut bytes) = byte;
            if let Ok(decoded) = Message::decode(&bytes) {
                prop_assert!(rows::decode(&decoded.body).map_or(0, |rows| rows.len()) <= bytes.len());
                let decoded = Message { method: String::new(), ..decoded };
                prop_assert!(decoded.encode().len() <= bytes.len());
            }
        }
    }

    #[test]
    fn the_bytes_are_those_of_the_binary_protocol() {
        let body = Value::Struct(vec![(1, Value::I32(-2)), (2, Value::List(vec!["a".into()]))]);
        let message = Message { kind: REPLY, method: "m".to_owned(), sequence: 7, body };
        assert_eq!(message.encode(), with_body(b"\x08\0\x01\xff\xff\xff\xfe\x0f\0\x02\x0b\0\0\0\x01\0\0\0\x01a\0"));
    }

    #[test]
    fn claimed_lengths_and_depth_are_not_trusted() {
        assert_eq!(Message::decode(&with_body(b"\x0f\0\x01\x0a\xff\xff\xff\xff")), Err(CUT_OFF));
        let too_deep = Message::decode(&with_body(&b"\x0c\0\x01".repeat(100_000)));
        assert_eq!(too_deep, Err(Malformed("it is too deep or holds too many values")));
    }
}
