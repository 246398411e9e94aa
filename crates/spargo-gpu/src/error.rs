/// What can go wrong between the library and a card.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// Nothing shows that the machine has a card of this vendor, or the user has hidden its cards.
    #[error("{cause}; {remedy}")]
    NoCard {
        /// What was looked for and not found.
        cause: String,
        /// What to install or set, if there should be one.
        remedy: String,
    },
    /// A card, or the software that it needs, cannot be used.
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
    /// A wait was asked of a stream that is being captured. The capture can go on.
    #[error("this call waits for the GPU, which a stream that is being captured cannot do")]
    Capturing,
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

    /// A platform that offers no card, on a machine that `has_card` all the same or not.
    pub(crate) fn no_card(has_card: bool, cause: impl Into<String>, remedy: &str) -> Self {
        let (cause, remedy) = (cause.into(), remedy.into());
        if has_card { Self::Unavailable { cause, remedy } } else { Self::NoCard { cause, remedy } }
    }

    pub(crate) fn reset(label: &str) -> Self {
        Self::unavailable(
            format!("{label} has been reset, which destroyed its streams, kernels and arrays"),
            "open the device again, or in C create a new handle",
        )
    }
}

/// The result of a call into this crate.
pub type Result<T> = std::result::Result<T, Error>;
