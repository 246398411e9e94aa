use fastrand::Rng;

use crate::testing::{Columns, Sample, any_base, cases};
use crate::{Base, Device, Error, I32};

cases! {
    fn each_entry_becomes_a_multiple_of_the_second_matrix<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(1);
        let shapes: [&[usize]; 4] = [&[3, 0, 1, 40], &[0, 2, 0, 0, 7, 1, 0], &[0, 0], &[]];
        for (outer, inner) in [(0, 0), (0, 1), (1, 0), (0, 2), (3, 0), (0, 3)] {
            let [a, b] = [(outer, 60), (inner, 33)].map(|(kind, width)| Sample::<T>::random(rng, shapes[kind], width, Columns::Anywhere));
            let (height, width) = b.shape;
            let pairs = a.entries().flat_map(|(i, j, left)| b.entries().map(move |(k, l, right)| (i * height + k, j * width + l, left * right)));
            let found = a.on::<X>(device, any_base(rng)).kron(&b.on(device, any_base(rng))).unwrap();
            Sample::from_entries((a.shape.0 * height, a.shape.1 * width), pairs).assert_is(&found, (outer, inner));
        }
    }
}

#[test]
fn a_product_that_outgrows_its_indices_is_an_error() {
    let full =
        Sample::<f32>::from_dense(256, &vec![1.0; 256 * 256]).on::<I32>(&Device::cpu(), Base::Zero);
    assert!(matches!(full.kron(&full), Err(Error::IndexOverflow { count: 0x1_0000_0000, .. })));
}
