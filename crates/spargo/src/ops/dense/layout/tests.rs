use fastrand::Rng;

use super::in_other_layout;
use crate::testing::{DENSE_SHAPES, Placed, assert_same, by_rows, cases, small_values};

cases! {
    fn a_copy_in_the_other_layout_can_be_conjugated<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(3);
        for shape in DENSE_SHAPES {
            let items = small_values::<T>(rng, shape.0 * shape.1);
            let copy = in_other_layout(Placed::anyhow(rng, device, shape, &items).view(), true).unwrap();
            assert_same(&by_rows(&copy), &items.iter().map(|item| item.conj()).collect::<Vec<_>>(), shape);
        }
    }
}
