//! Splitting a table's lines into fields.

/// What a spreadsheet saves for a failed formula. These are not comments.
const FORMULA_ERRORS: [&str; 7] =
    ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Separator {
    /// Any run of spaces and tabs.
    Space,
    Byte(u8),
}

impl Separator {
    /// The separator of a line. A comma comes last, since it may also be a decimal mark.
    pub fn of(line: &[u8]) -> Self {
        match b";|\t,".iter().find(|&&mark| Self::Byte(mark).split(line).nth(1).is_some()) {
            None | Some(b'\t') => Self::Space,
            Some(&mark) => Self::Byte(mark),
        }
    }

    /// The fields of a line, without the space and the quotes around them.
    #[inline]
    pub fn split(self, line: &[u8]) -> impl Iterator<Item = &[u8]> {
        let mut quoted = false;
        let parts = line.split(move |&byte| {
            quoted ^= byte == b'"';
            !quoted
                && if let Self::Byte(mark) = self {
                    byte == mark
                } else {
                    byte == b' ' || byte == b'\t'
                }
        });
        parts.filter(move |part| self != Self::Space || !part.is_empty()).map(|part| {
            match part.trim_ascii() {
                [b'"', inner @ .., b'"'] => inner.trim_ascii(),
                bare => bare,
            }
        })
    }
}

/// Whether a line is a comment, or blank but for separators and quotes.
#[inline]
pub fn is_filler(line: &[u8]) -> bool {
    match line {
        [b'#', ..] => !FORMULA_ERRORS.iter().any(|error| line.starts_with(error.as_bytes())),
        [b'%', ..] | [b'/', b'/', ..] => true,
        // How a missing value is saved in a table of one column.
        b"\"\"" => false,
        _ => line.iter().all(|byte| b",;|\t \"".contains(byte)),
    }
}

/// Whether a field is meant as a number, though it may be a bad or a missing one.
pub fn is_numeric(field: &[u8]) -> bool {
    const WORDS: [&str; 7] = ["nan", "inf", "infinity", "na", "n/a", "null", "none"];
    let signs = ["+", "-", "−", "(", "$", "'"];
    let bare = signs.iter().find_map(|sign| field.strip_prefix(sign.as_bytes())).unwrap_or(field);
    matches!(bare, [b'#', ..] | [b'.' | b',', b'0'..=b'9', ..])
        || String::from_utf8_lossy(bare).starts_with(char::is_numeric)
        || WORDS.iter().any(|word| bare.eq_ignore_ascii_case(word.as_bytes()))
}

/// Whether a line is a row of the table, and not a heading.
pub fn starts_with_number(line: &[u8]) -> bool {
    Separator::of(line).split(line).next().is_some_and(is_numeric)
}
