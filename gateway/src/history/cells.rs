//! Rows as they are stored: each value's UTF-8, or a mark for null, and after it a mark. UTF-8 has neither mark.

const END: u8 = 0xFF;
const NULL: u8 = 0xFE;

#[derive(Default)]
pub struct Cells {
    pub rows: u64,
    pub bytes: Vec<u8>,
}

impl Cells {
    pub fn push(&mut self, row: &[Option<String>]) {
        for value in row {
            self.bytes.extend_from_slice(value.as_ref().map_or(&[NULL], String::as_bytes));
            self.bytes.push(END);
        }
        self.rows += 1;
    }

    /// Row after row.
    pub fn values(&self) -> impl Iterator<Item = Option<&str>> {
        self.bytes.split_inclusive(|&byte| byte == END).map(|cell| str::from_utf8(&cell[..cell.len() - 1]).ok())
    }
}
