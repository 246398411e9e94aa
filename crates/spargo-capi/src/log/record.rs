//! How calls and their arguments are spelled in the logs.

use std::fmt;

use spargo::Dtype;
use spargo_dyn::Number;

use crate::argument::{Object, Out};
use crate::enums::Raw;

/// One line of the trace: a function's name, then its arguments by name.
pub struct Record {
    function: String,
    fields: Vec<(&'static str, String)>,
}

/// A routine's arguments.
pub trait Traced {
    fn fields(&self) -> Vec<(&'static str, String)>;
}

impl Record {
    pub fn new(function: &str) -> Self {
        Self { function: function.into(), fields: Vec::new() }
    }

    pub fn of(function: &str, arguments: &impl Traced) -> Self {
        Self { function: function.into(), fields: arguments.fields() }
    }

    /// Replaces the field of that name, or adds one.
    pub fn with(mut self, name: &'static str, text: String) -> Self {
        match self.fields.iter_mut().find(|field| field.0 == name) {
            Some(field) => field.1 = text,
            None => self.fields.push((name, text)),
        }
        self
    }

    pub fn without(mut self, name: &str) -> Self {
        self.fields.retain(|field| field.0 != name);
        self
    }
}

impl fmt::Display for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.function)?;
        self.fields.iter().try_for_each(|(_, text)| write!(f, ",{text}"))
    }
}

/// The start of a line of the bench log.
pub fn bench_command(routine: &str, dtype: Option<Dtype>) -> String {
    let precision = dtype.map_or(String::new(), |dtype| format!(" -r {}", letter(dtype)));
    format!("./rocsparse-bench -f {routine}{precision} --mtx <matrix.mtx>")
}

/// A precision's letter in the names of functions.
pub fn letter(dtype: Dtype) -> char {
    match (dtype.is_complex(), dtype.is_single()) {
        (false, true) => 's',
        (false, false) => 'd',
        (true, true) => 'c',
        (true, false) => 'z',
    }
}

/// A real value, or the two parts of a complex one. One that is missing is NaN.
pub fn parts(value: Option<Number>, dtype: Dtype, separator: char) -> String {
    let Number { re, im } = value.unwrap_or(Number::new(f64::NAN, f64::NAN));
    if dtype.is_complex() { format!("{}{separator}{}", re.text(), im.text()) } else { re.text() }
}

/// An argument's text in the trace.
pub trait Field {
    fn text(&self) -> String;
}

macro_rules! fields {
    ($($type:ty $(where $generic:ident)? => |$value:ident| $text:expr;)*) => {$(
        impl$(<$generic>)? Field for $type {
            fn text(&self) -> String {
                let $value = self;
                $text
            }
        }
    )*};
}

fields! {
    i32 => |integer| integer.to_string();
    i64 => |integer| integer.to_string();
    usize => |size| size.to_string();
    f64 => |real| general(*real);
    Raw<E> where E => |raw| raw.0.to_string();
    *const T where T => |pointer| format!("{:#x}", pointer.addr());
    *mut T where T => |pointer| format!("{:#x}", pointer.addr());
    Object<T> where T => |object| format!("{:#x}", object.address());
    Out<T> where T => |out| format!("{:#x}", out.address());
}

/// What C's `%g` prints.
fn general(real: f64) -> String {
    let scientific = format!("{real:.5e}");
    let Some((digits, exponent)) = scientific.split_once('e') else {
        return scientific.to_lowercase();
    };
    let trimmed = |digits: &str| match digits.contains('.') {
        true => digits.trim_end_matches('0').trim_end_matches('.').to_owned(),
        false => digits.to_owned(),
    };
    match exponent.parse::<i32>().expect("the exponent is an integer") {
        exponent @ -4..6 => trimmed(&format!("{real:.*}", (5 - exponent) as usize)),
        exponent => format!("{}e{exponent:+03}", trimmed(digits)),
    }
}
