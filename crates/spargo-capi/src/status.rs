//! Statuses, and the reasons that they stand for.

use std::fmt;

use spargo::Error;

/// The values of `rocsparse_status` that this library returns.
#[derive(Clone, Copy, Debug)]
#[repr(i32)]
pub enum Status {
    Success = 0,
    InvalidHandle = 1,
    NotImplemented = 2,
    InvalidPointer = 3,
    InvalidSize = 4,
    MemoryError = 5,
    InternalError = 6,
    InvalidValue = 7,
    ZeroPivot = 9,
}

/// What the caller is told, and what the debug log adds.
pub struct Failure {
    pub status: Status,
    reason: String,
}

pub type Result<T = ()> = std::result::Result<T, Failure>;

/// Fails with the named status and a formatted reason, unless the condition holds.
macro_rules! require {
    ($condition:expr, $status:ident, $($reason:tt)*) => {
        if !$condition {
            return Err($crate::status::Status::$status.because(format_args!($($reason)*)));
        }
    };
}
pub(crate) use require;

impl Status {
    #[cold]
    pub fn because(self, reason: impl fmt::Display) -> Failure {
        Failure { status: self, reason: reason.to_string() }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = match self.status {
            Status::Success => "success",
            Status::InvalidHandle => "invalid_handle",
            Status::NotImplemented => "not_implemented",
            Status::InvalidPointer => "invalid_pointer",
            Status::InvalidSize => "invalid_size",
            Status::MemoryError => "memory_error",
            Status::InternalError => "internal_error",
            Status::InvalidValue => "invalid_value",
            Status::ZeroPivot => "zero_pivot",
        };
        write!(f, "{name}: {}", self.reason)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        // CUDA and HIP number these alike.
        const OUT_OF_MEMORY: i32 = 2;
        const BAD_DEVICE_POINTER: i32 = 17;
        const BAD_DEVICE: i32 = 101;
        const BAD_STREAM: i32 = 400;
        const OUT_OF_LAUNCH_RESOURCES: i32 = 701;

        let status = match error {
            Error::InvalidArgument { .. } => Status::InvalidValue,
            Error::InvalidMatrix { .. }
            | Error::ShapeMismatch { .. }
            | Error::IndexOverflow { .. } => Status::InvalidSize,
            Error::OutOfMemory { .. } => Status::MemoryError,
            Error::Driver { code: Some(code), .. } => match code {
                OUT_OF_MEMORY | OUT_OF_LAUNCH_RESOURCES => Status::MemoryError,
                BAD_DEVICE_POINTER => Status::InvalidPointer,
                BAD_DEVICE | BAD_STREAM => Status::InvalidHandle,
                _ => Status::InternalError,
            },
            _ => Status::InternalError,
        };
        status.because(error)
    }
}

impl From<spargo_gpu::Error> for Failure {
    fn from(error: spargo_gpu::Error) -> Self {
        Error::from(error).into()
    }
}
