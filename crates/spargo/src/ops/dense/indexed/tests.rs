use fastrand::Rng;

use super::Places;
use crate::testing::{any_base, assert_same, cases, small_values};
use crate::{Base, Index, Vector};

cases! {
    fn listed_places_are_read_written_and_added_to<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(1);
        for (len, leading) in [(0, None), (1, Some(1)), (700, None), (40_000, Some(37))] {
            let (base, mut places) = (any_base(rng), (0..2 * len + 1).collect::<Vec<_>>());
            let (mut expected, new) = (small_values::<T>(rng, places.len()), small_values::<T>(rng, len));
            rng.shuffle(&mut places);
            places.truncate(len);
            let numbered = |part: &dyn Fn(usize) -> usize| {
                let numbers = places.iter().map(|&at| X::Column::from_usize(part(at) + base as usize));
                Vector::from_slice(device, &numbers.collect::<Vec<_>>()).unwrap()
            };
            let step = leading.unwrap_or(usize::MAX);
            let (indices, lines) = (numbered(&|at| at % step), numbered(&|at| at / step));
            let mut dense = Vector::from_slice(device, &expected).unwrap();
            let listed = Places {
                dense: dense.as_mut_slice().as_mut_ptr(),
                indices: indices.as_slice(),
                lines: leading.map(|step| (lines.as_slice(), step)),
                base,
            };
            let alpha = T::from_re_im(2.0, -3.0);
            let mut old = Vector::zeros(device, len).unwrap();
            // SAFETY: the places are distinct positions of the dense array.
            unsafe {
                listed.gather(old.as_mut_slice()).unwrap();
                listed.scatter(Vector::from_slice(device, &new).unwrap().as_slice()).unwrap();
                listed.add(alpha.into(), old.as_slice()).unwrap();
            }
            let swap = |(&at, &item): (&usize, &T)| {
                let sum = item + alpha * expected[at];
                std::mem::replace(&mut expected[at], sum)
            };
            let replaced: Vec<_> = places.iter().zip(&new).map(swap).collect();
            assert_same(&old.to_vec().unwrap(), &replaced, len);
            assert_same(&dense.to_vec().unwrap(), &expected, len);
        }
    }
}

#[test]
fn each_item_needs_a_place() {
    let dense = std::ptr::null_mut();
    let places = Places { dense, indices: (&[0]).into(), lines: None, base: Base::Zero };
    // SAFETY: it is refused before the array is used.
    let error = unsafe { places.scatter((&[1.0, 2.0]).into()) }.unwrap_err();
    assert_eq!(error.to_string(), "scatter: 2 items have 1 places");
}
