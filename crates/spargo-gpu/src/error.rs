/// What can go wrong between the library and a card.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// A driver, a compiler or a card is missing.
    #[error("{cause}; {remedy}")]
    Unavailable {
        /// What was looked for and not found.
        cause: String,
        /// What to install or set.
        remedy: String,
    },
    /// An allocation failed. The card stays usable.
    #[error("{device} has no room for {bytes} more bytes")]
    OutOfMemory {
        /// The card's label.
        device: String,
        /// The size that was asked for.
        bytes: usize,
    },
    /// A kernel's source was refused.
    #[error("the {program} kernels did not compile:\n{log}")]
    Compile {
        /// The program's name.
        program: &'static str,
        /// The compiler's messages.
        log: String,
    },
    /// A vendor's function reported a failure.
    #[error("{function} failed: {message}")]
    Call {
        /// The function's name.
        function: &'static str,
        /// The vendor's number for the status, if it gave one.
        code: Option<i32>,
        /// The vendor's words for the status.
        message: String,
    },
}

impl Error {
    pub(crate) fn unavailable(cause: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self::Unavailable { cause: cause.into(), remedy: remedy.into() }
    }
}

/// The result of a call into this crate.
pub type Result<T> = std::result::Result<T, Error>;
