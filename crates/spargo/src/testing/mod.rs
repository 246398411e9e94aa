//! What every operation's tests share. A case written once in [`cases!`] runs for each value and
//! index type, on the CPU, in the emulator and on the card.

mod blocks;
mod dense;
mod devices;
mod exact;
mod ranks;
mod sample;
mod shapes;

use std::fmt::Debug;

pub use blocks::{BLOCK_SHAPES, BlockSample, any_block, any_layout};
pub use dense::{DENSE_SHAPES, Placed, by_rows};
pub use devices::{Emulated, IS_THOROUGH, emulator, for_pair, on_devices, real_card};
pub use exact::{Exact, exact, exact_residual, fraction, row_size};
pub use ranks::on_ranks;
pub use sample::{Sample, any_base, inexact_values, small_values};
pub use shapes::{Columns, awkward_rows, filling_size};

use crate::Scalar;

/// Declares tests that are generic over `T` and `X` and take a device.
///
/// Four of the twelve pairs hold every type. The other eight triple the time to build, so they are
/// there only if `SPARGO_TEST_ALL_TYPES` is set for the build.
macro_rules! cases {
    ($($(#[$attribute:meta])* fn $name:ident<$T:ident, $X:ident>($device:ident: &Device) $body:block)*) => {$(
        $(#[$attribute])*
        #[test]
        fn $name() {
            use $crate::testing::{Emulated, for_pair};
            use $crate::{Complex, I32, I64, I64I32};

            #[allow(clippy::extra_unused_type_parameters)]
            fn case<$T: $crate::Scalar, $X: $crate::Indices>($device: &$crate::Device) $body

            for_pair("f32 I32", Emulated::AndAmd, case::<f32, I32>);
            for_pair("f64 I32", Emulated::AndNvidia, case::<f64, I32>);
            for_pair("c64 I64I32", Emulated::At(64), case::<Complex<f32>, I64I32>);
            for_pair("c128 I64", Emulated::AndOlderCards, case::<Complex<f64>, I64>);
            if $crate::testing::IS_THOROUGH {
                for_pair("f32 I64I32", Emulated::At(32), case::<f32, I64I32>);
                for_pair("f32 I64", Emulated::At(32), case::<f32, I64>);
                for_pair("f64 I64I32", Emulated::At(32), case::<f64, I64I32>);
                for_pair("f64 I64", Emulated::At(32), case::<f64, I64>);
                for_pair("c64 I32", Emulated::At(32), case::<Complex<f32>, I32>);
                for_pair("c64 I64", Emulated::At(32), case::<Complex<f32>, I64>);
                for_pair("c128 I32", Emulated::At(32), case::<Complex<f64>, I32>);
                for_pair("c128 I64I32", Emulated::At(32), case::<Complex<f64>, I64I32>);
            }
        }
    )*};
}
pub(crate) use cases;

/// A real number as any value type.
pub fn real<T: Scalar>(value: impl Into<f64>) -> T {
    T::from_re_im(value.into(), 0.0)
}

pub fn reals<T: Scalar>(values: &[impl Into<f64> + Copy]) -> Vec<T> {
    values.iter().map(|&value| real(value)).collect()
}

pub fn complexes<T: Scalar>(values: &[(i32, i32)]) -> Vec<T> {
    values.iter().map(|&(re, im)| T::from_re_im(re.into(), im.into())).collect()
}

/// Like `assert_eq!`, but prints only the first difference of long arrays.
#[track_caller]
pub fn assert_same<T: PartialEq + Debug>(found: &[T], expected: &[T], context: impl Debug) {
    assert_eq!(found.len(), expected.len(), "lengths, for {context:?}");
    if let Some(at) = (0..found.len()).find(|&at| found[at] != expected[at]) {
        panic!(
            "item {at} of {} is {:?}, not {:?}, for {context:?}",
            found.len(),
            found[at],
            expected[at]
        );
    }
}
