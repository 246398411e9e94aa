//! What can go wrong, and where in which file.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use crate::memory;

/// The result of any call that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The class of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The system could not open, read or write a file.
    Io(io::ErrorKind),
    /// A file or an argument is malformed, or of a kind that spargo does not take.
    Invalid,
    /// The matrix does not fit the value or index types that were asked for.
    Type,
    /// The input is past a limit that an option can raise.
    Limit,
    /// The machine has too little memory.
    OutOfMemory,
    /// A matrix or a vector could not be fetched from its device.
    Device,
}

/// Why a call failed. It prints as `file, line N: cause; remedy`. A remedy names options as the
/// methods of [`Reader`](crate::Reader).
#[derive(Debug)]
pub struct Error(Box<Details>);

#[derive(Debug)]
struct Details {
    kind: ErrorKind,
    path: Option<PathBuf>,
    /// The file within an archive.
    member: Option<String>,
    line: Option<u64>,
    cause: String,
}

impl Error {
    /// The class of the failure.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The file at fault, if it has a name.
    pub fn path(&self) -> Option<&Path> {
        self.0.path.as_deref()
    }

    /// The line at fault, counted from 1, if one is.
    pub fn line(&self) -> Option<u64> {
        self.0.line
    }

    pub(crate) fn new(kind: ErrorKind, cause: impl Into<String>) -> Self {
        Self(Box::new(Details { kind, path: None, member: None, line: None, cause: cause.into() }))
    }

    pub(crate) fn invalid(cause: impl Into<String>) -> Self {
        Self::new(ErrorKind::Invalid, cause)
    }

    pub(crate) fn on_line(mut self, line: u64) -> Self {
        self.0.line = Some(line);
        self
    }

    pub(crate) fn followed_by(mut self, sentence: &str) -> Self {
        self.0.cause = format!("{}. {sentence}", self.0.cause);
        self
    }

    /// The error of a read or a write that its caller stopped.
    pub(crate) fn interrupted() -> Self {
        Self::new(ErrorKind::Io(io::ErrorKind::Interrupted), "interrupted")
    }

    pub(crate) fn in_member(mut self, member: &str) -> Self {
        self.0.member.get_or_insert_with(|| member.into());
        self
    }

    pub(crate) fn in_file(mut self, path: Option<&Path>) -> Self {
        self.0.path = path.map(Into::into);
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { path, member, line, cause, .. } = &*self.0;
        let place = [
            path.as_ref().map(|path| path.display().to_string()),
            member.as_ref().map(|member| format!("member {member:?}")),
            line.map(|line| format!("line {line}")),
        ];
        let place: Vec<_> = place.into_iter().flatten().collect();
        if place.is_empty() {
            f.write_str(cause)
        } else {
            write!(f, "{}: {cause}", place.join(", "))
        }
    }
}

impl std::error::Error for Error {}

impl From<spargo::Error> for Error {
    fn from(error: spargo::Error) -> Self {
        let kind = match error {
            spargo::Error::IndexOverflow { .. } => ErrorKind::Type,
            spargo::Error::OutOfMemory { bytes, .. } => return memory::exhausted(bytes),
            spargo::Error::Driver { .. } | spargo::Error::Unavailable { .. } => ErrorKind::Device,
            _ => ErrorKind::Invalid,
        };
        Self::new(kind, error.to_string())
    }
}

#[doc(hidden)]
impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        // Our own errors travel through decoders inside an `io::Error`.
        error
            .downcast()
            .unwrap_or_else(|error| Self::new(ErrorKind::Io(error.kind()), error.to_string()))
    }
}

/// Returns an [`ErrorKind::Invalid`] error with this cause.
macro_rules! refuse {
    ($($cause:tt)*) => {
        return Err($crate::Error::invalid(format!($($cause)*)))
    };
}
pub(crate) use refuse;

/// A file's text as messages show it: short, in quotes, and with no control characters.
pub(crate) fn quoted(text: &[u8]) -> String {
    const SHOWN: usize = 48;
    let start = String::from_utf8_lossy(&text[..text.len().min(SHOWN)]);
    format!("{start:?}{}", if text.len() > SHOWN { "…" } else { "" })
}
