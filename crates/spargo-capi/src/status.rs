//! Statuses, and the reasons that they stand for.

use std::fmt;

use spargo::Error;

macro_rules! statuses {
    ($($variant:ident = $number:literal, $name:literal, $meaning:literal;)*) => {
        /// `rocsparse_status`. This library never returns some of them.
        #[derive(Clone, Copy, Debug)]
        #[repr(i32)]
        #[allow(dead_code)]
        pub enum Status { $($variant = $number),* }

        /// The name and the meaning of each, by its number, as C strings.
        const WORDS: &[[&str; 2]] =
            &[$([concat!("rocsparse_status_", $name, "\0"), concat!($meaning, "\0")]),*];
    };
}

statuses! {
    Success = 0, "success", "the call did its work";
    InvalidHandle = 1, "invalid_handle", "the handle, its card or its stream cannot be used";
    NotImplemented = 2, "not_implemented", "this library does not do that";
    InvalidPointer = 3, "invalid_pointer", "a pointer is null, or points to the wrong thing";
    InvalidSize = 4, "invalid_size", "a size is negative, too small or too large";
    MemoryError = 5, "memory_error", "there is not enough memory";
    InternalError = 6, "internal_error", "the library or the driver failed";
    InvalidValue = 7, "invalid_value", "an argument has a value that it may not have";
    ArchMismatch = 8, "arch_mismatch", "the library cannot run on this card";
    ZeroPivot = 9, "zero_pivot", "a pivot is zero or absent";
    NotInitialized = 10, "not_initialized", "a descriptor was never set up";
    TypeMismatch = 11, "type_mismatch", "the operands have different index types";
    RequiresSortedStorage = 12, "requires_sorted_storage", "the rows must be sorted";
    ThrownException = 13, "thrown_exception", "an exception ended the call";
    Continue = 14, "continue", "the call has more to do";
}

#[cfg(rocm6)]
fn word(status: i32, which: usize) -> *const std::ffi::c_char {
    WORDS.get(status as usize).map_or("no such status\0", |words| words[which]).as_ptr().cast()
}

#[cfg(rocm6)]
#[unsafe(no_mangle)]
extern "C" fn rocsparse_get_status_name(status: i32) -> *const std::ffi::c_char {
    word(status, 0)
}

#[cfg(rocm6)]
#[unsafe(no_mangle)]
extern "C" fn rocsparse_get_status_description(status: i32) -> *const std::ffi::c_char {
    word(status, 1)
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

/// Lets a call do what the original gives this `refusal` for. A call whose `array` lies in the first
/// page of memory, where no allocation does, is bad for us too, and gets the original's status.
pub fn extension<T>(refusal: impl FnOnce() -> Result, array: *const T) -> Result {
    if (1..4096).contains(&array.addr()) { refusal() } else { Ok(()) }
}

impl Status {
    #[cold]
    pub fn because(self, reason: impl fmt::Display) -> Failure {
        Failure { status: self, reason: reason.to_string() }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = WORDS[self.status as usize][0];
        let name = &name["rocsparse_status_".len()..name.len() - 1];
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
