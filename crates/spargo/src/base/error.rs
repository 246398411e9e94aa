use std::fmt;

/// The result of any call that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed. Inputs are unchanged, and the device stays usable unless it is
/// [`Error::Driver`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Arrays that do not describe a matrix.
    #[error("invalid matrix{}: {cause}", Place(*.row, *.position))]
    #[non_exhaustive]
    InvalidMatrix {
        /// The row at fault, counted from 0, if one is.
        row: Option<usize>,
        /// The entry at fault, counted from 0 over the whole matrix, if one is.
        position: Option<usize>,
        /// What is wrong there.
        cause: String,
    },
    /// An argument that the operation cannot take.
    #[error("{operation}: {cause}")]
    #[non_exhaustive]
    InvalidArgument {
        /// The operation's name.
        operation: &'static str,
        /// Which argument, and why.
        cause: String,
    },
    /// Operands whose sizes do not fit each other.
    #[error("{operation}: {cause}")]
    #[non_exhaustive]
    ShapeMismatch {
        /// The operation's name.
        operation: &'static str,
        /// The operands and their sizes.
        cause: String,
    },
    /// Operands on different devices or streams. Transfers are never implicit.
    #[error("{operation}: {cause}; move one with `into_device`")]
    #[non_exhaustive]
    DeviceMismatch {
        /// The operation's name.
        operation: &'static str,
        /// The operands and their devices.
        cause: String,
    },
    /// A plan that was given a matrix it did not analyse.
    #[error("{operation}: {cause}; make a new plan")]
    #[non_exhaustive]
    WrongPlan {
        /// The operation's name.
        operation: &'static str,
        /// What differs.
        cause: String,
    },
    /// A pivot that a triangular solve or a factorisation cannot divide by.
    #[error("{operation}: the pivot of row {row} {cause}")]
    #[non_exhaustive]
    BadPivot {
        /// The operation's name.
        operation: &'static str,
        /// The first such row, counted from 0.
        row: usize,
        /// What is wrong with it.
        cause: String,
    },
    /// A size that the index types cannot hold.
    #[error("{count} {what} are too many for {index} indices{}", Remedy(*.wider))]
    #[non_exhaustive]
    IndexOverflow {
        /// What was counted: rows, columns or entries.
        what: &'static str,
        /// How many there are.
        count: usize,
        /// The type that is too narrow.
        index: &'static str,
        /// The [`Indices`](crate::Indices) that would do, if any.
        wider: Option<&'static str>,
    },
    /// An allocation that failed.
    #[error("out of memory: {device} has no room for {bytes} more bytes")]
    #[non_exhaustive]
    OutOfMemory {
        /// The device's name.
        device: String,
        /// The size that was asked for.
        bytes: usize,
    },
    /// A card, its driver or its compiler is missing.
    #[error("{cause}; {remedy}")]
    #[non_exhaustive]
    Unavailable {
        /// What was not found.
        cause: String,
        /// What to install or set.
        remedy: String,
    },
    /// A failure that a vendor's driver or compiler reported.
    #[error("{message}")]
    #[non_exhaustive]
    Driver {
        /// The vendor's words.
        message: String,
        /// The vendor's number for the failure, if it gave one.
        #[doc(hidden)]
        code: Option<i32>,
    },
    /// A failure of the caller's own code, such as a solver's [`Operator`](crate::Operator).
    /// [`Error::callback`] makes one.
    #[error("{message}")]
    #[non_exhaustive]
    Callback {
        /// The caller's words.
        message: String,
    },
}

impl Error {
    /// The error with which a callback, or an [`Operator`](crate::Operator) of your own, fails.
    pub fn callback(message: impl fmt::Display) -> Self {
        Self::Callback { message: message.to_string() }
    }

    /// [`Error::InvalidArgument`], for spargo's other crates too.
    #[doc(hidden)]
    pub fn invalid_argument(operation: &'static str, cause: String) -> Self {
        Self::InvalidArgument { operation, cause }
    }

    /// A fault of the arrays as a whole.
    pub(crate) fn invalid_matrix(cause: String) -> Self {
        Self::InvalidMatrix { row: None, position: None, cause }
    }
}

#[doc(hidden)]
impl From<spargo_gpu::Error> for Error {
    fn from(error: spargo_gpu::Error) -> Self {
        match error {
            spargo_gpu::Error::NoCard { cause, remedy }
            | spargo_gpu::Error::Unavailable { cause, remedy } => {
                Self::Unavailable { cause, remedy }
            }
            spargo_gpu::Error::OutOfMemory { device, bytes } => Self::OutOfMemory { device, bytes },
            spargo_gpu::Error::Call { code, .. } => {
                Self::Driver { message: error.to_string(), code }
            }
            spargo_gpu::Error::Capturing => Self::invalid_argument("capture", error.to_string()),
            other => Self::Driver { message: other.to_string(), code: None },
        }
    }
}

struct Place(Option<usize>, Option<usize>);

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self(Some(row), Some(position)) => write!(f, " at row {row}, position {position}"),
            Self(Some(row), None) => write!(f, " at row {row}"),
            Self(None, Some(position)) => write!(f, " at position {position}"),
            Self(None, None) => Ok(()),
        }
    }
}

struct Remedy(Option<&'static str>);

impl fmt::Display for Remedy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.map_or(Ok(()), |wider| write!(f, "; use {wider}"))
    }
}
