//! The boundary: the macros that export functions to C, and the guard that each runs inside.

use std::panic::{self, AssertUnwindSafe};

use spargo::Dtype;

use crate::argument::Object;
use crate::call::Call;
use crate::log::Log;
use crate::objects::Handle;
use crate::status::{Result, Status};

/// Turns what `body` gives, or its panic, into a status. A failure's reason goes to the handle's
/// log, if there is one.
pub fn guard(name: &str, log: Option<&Log>, body: impl FnOnce() -> Result) -> Status {
    let result = panic::catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| {
        let words = panic.downcast_ref::<String>().map(String::as_str);
        let words = words.or(panic.downcast_ref::<&str>().copied());
        Err(Status::InternalError.because(words.unwrap_or("a panic")))
    });
    let Err(failure) = result else { return Status::Success };
    let record = || format!("{name}: {failure}");
    match log {
        Some(log) => log.debug(record),
        None => Log::without_handle().debug(record),
    }
    failure.status
}

/// Guards a routine, whose first check is always of its handle.
pub fn enter(
    name: &'static str,
    dtype: Option<Dtype>,
    handle: Object<Handle>,
    body: impl FnOnce(&Call<'_>) -> Result,
) -> Status {
    let handle = handle.as_ref();
    guard(name, handle.map(Handle::log), || {
        body(&Call::new(name, dtype, handle.ok_or_else(Handle::missing)?))
    })
}

/// Exports small functions that return a status. In a body, each parameter is an `Arg`. ROCm 6 has some
/// under a second name too, for descriptors that C holds constant.
macro_rules! functions {
    ($($(#[$only:meta])* fn $name:ident $parameters:tt $(also $constant:ident)? $body:block)*) => {$(
        $(#[$only])*
        functions!(@export $name $parameters $body);
        $(#[cfg(rocm6)] functions!(@export $constant $parameters $body);)?
    )*};
    (@export $name:ident ($($argument:ident: $type:ty),* $(,)?) $body:block) => {
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name($($argument: $type),*) -> $crate::status::Status {
            $crate::export::guard(stringify!($name), None, || {
                $(
                    #[allow(unused_mut)]
                    let mut $argument =
                        $crate::argument::Arg { name: stringify!($argument), value: $argument };
                )*
                $body
            })
        }
    };
}
pub(crate) use functions;

/// Declares a routine: a struct of its parameters after the handle, each an `Arg`, and the C
/// functions that fill one in and call its `unsafe fn run(self, &Call)`.
///
/// A function names the type of its values, which the `Call` then knows; `[X "name"]` stands for
/// the four precisions. A parameter that is written `name: C as Rust` is converted on the way in.
/// `Value` stands for the values' type, and `Real` for their real type.
macro_rules! routine {
    (
        $(#[$doc:meta])*
        $visibility:vis struct $routine:ident $parameters:tt
        $($(#[$only:meta])* export $name:tt $(: $dtype:ident)?;)+
    ) => {
        routine!(@struct $(#[$doc])* $visibility $routine $parameters);
        $($(#[$only])* routine!(@names $name $routine [$($dtype)?] $parameters);)+
    };
    (@names [X $stem:literal] $routine:ident [] $parameters:tt) => {
        routine!(@export concat!("rocsparse_s", $stem), $routine [F32] $parameters);
        routine!(@export concat!("rocsparse_d", $stem), $routine [F64] $parameters);
        routine!(@export concat!("rocsparse_c", $stem), $routine [C64] $parameters);
        routine!(@export concat!("rocsparse_z", $stem), $routine [C128] $parameters);
    };
    (@names $name:ident $routine:ident $dtype:tt $parameters:tt) => {
        routine!(@export stringify!($name), $routine $dtype $parameters);
    };
    (
        @struct $(#[$doc:meta])* $visibility:vis $routine:ident
        { $($field:ident: $type:ty $(as $wide:ty)?),* $(,)? }
    ) => {
        $(#[$doc])*
        $visibility struct $routine {
            $($field: $crate::argument::Arg<routine!(@type $type $(, $wide)?)>),*
        }

        impl $routine {
            #[allow(clippy::too_many_arguments)]
            $visibility fn new($($field: routine!(@type $type $(, $wide)?)),*) -> Self {
                Self { $($field: $crate::argument::Arg { name: stringify!($field), value: $field }),* }
            }
        }

        impl $crate::log::Traced for $routine {
            fn fields(&self) -> Vec<(&'static str, String)> {
                vec![$((self.$field.name, $crate::log::Field::text(&self.$field.value))),*]
            }
        }
    };
    (
        @export $name:expr, $routine:ident [$($dtype:ident)?]
        { $($field:ident: $type:ty $(as $wide:ty)?),* $(,)? }
    ) => {
        const _: () = {
            $(
                #[allow(dead_code)] type Real = routine!(@real $dtype);
                #[allow(dead_code)] type Value = routine!(@value $dtype);
            )?

            #[unsafe(export_name = $name)]
            unsafe extern "C" fn exported(
                handle: $crate::argument::Object<$crate::objects::Handle>,
                $($field: $type),*
            ) -> $crate::status::Status {
                let routine = $routine::new($(routine!(@convert $field $(, $wide)?)),*);
                let dtype = [$(Some(spargo::Dtype::$dtype),)? None][0];
                // SAFETY: the caller's promise.
                $crate::export::enter($name, dtype, handle, |call| unsafe { routine.run(call) })
            }
        };
    };
    (@type $type:ty) => { $type };
    (@type $type:ty, $wide:ty) => { $wide };
    (@convert $field:ident) => { $field };
    (@convert $field:ident, $wide:ty) => { <$wide>::from($field) };
    (@value C64) => { $crate::argument::Pair<f32> };
    (@value C128) => { $crate::argument::Pair<f64> };
    (@value $real:ident) => { Real };
    (@real F32) => { f32 };
    (@real C64) => { f32 };
    (@real $double:ident) => { f64 };
}
pub(crate) use routine;
