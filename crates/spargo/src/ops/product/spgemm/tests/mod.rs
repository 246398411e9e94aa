mod faults;
mod plans;
mod rows;

use std::collections::BTreeMap;

use fastrand::Rng;

use super::{MatmulPlan, matmul_add};
use crate::testing::{Sample, any_base, real, small_values};
use crate::{Device, Indices, Scalar, Vector};

/// The definition: a term for every two entries that meet.
fn oracle<T: Scalar>(a: &Sample<T>, b: &Sample<T>) -> Sample<T> {
    let terms = a.entries().flat_map(|(i, k, x)| b.row(k).map(move |(j, y)| (i, j, x * y)));
    Sample::from_entries((a.shape.0, b.shape.1), terms)
}

/// The items of `whole` at the places of `mask`.
fn masked<T: Scalar>(whole: &Sample<T>, mask: &Sample<T>) -> Sample<T> {
    let items: BTreeMap<_, _> = whole.entries().map(|(i, j, value)| ((i, j), value)).collect();
    let mask = mask.canonical();
    let values = mask.entries().map(|(i, j, _)| items.get(&(i, j)).copied().unwrap_or(T::ZERO));
    Sample { values: values.collect(), ..mask.clone() }
}

fn with_new_values<T: Scalar>(rng: &mut Rng, a: &Sample<T>) -> Sample<T> {
    Sample { values: small_values(rng, a.values.len()), ..a.clone() }
}

/// Checks the product, the product under a mask, and a plan whose run has new values. The mask has some of
/// the product's places and some others, and is also the addend if there `is_added`.
#[track_caller]
fn check<T: Scalar, X: Indices>(
    rng: &mut Rng,
    device: &Device,
    (a, b): (&Sample<T>, &Sample<T>),
    is_added: bool,
    name: &str,
) {
    let (on_a, mut on_b) = (a.on::<X>(device, any_base(rng)), b.on::<X>(device, any_base(rng)));
    let whole = oracle(a, b);
    let mut places = Vec::new();
    for row in 0..whole.shape.0 {
        let one_in = [1, 3, 200][rng.usize(..3)];
        for (column, _) in whole.row(row) {
            if rng.usize(..one_in) == 0 {
                places.push((row, (column + rng.usize(..2)) % whole.shape.1, T::ONE));
            }
        }
        places.extend(
            (whole.shape.1 > 0 && rng.bool()).then(|| (row, rng.usize(..whole.shape.1), T::ONE)),
        );
    }
    let d = with_new_values(rng, &Sample::from_entries(whole.shape, places));
    let (on_d, new_b) = (d.on::<X>(device, any_base(rng)), with_new_values(rng, b));

    if !is_added {
        whole.assert_is(&on_a.matmul(&on_b).unwrap(), name);
        masked(&whole, &d)
            .assert_is(&on_a.matmul_masked(&on_b, on_d.pattern()).unwrap(), (name, "mask"));
        let plan = MatmulPlan::new(on_a.pattern(), on_b.pattern()).unwrap();
        on_b.values_mut().copy_from(&new_b.values).unwrap();
        return oracle(a, &new_b).assert_is(&plan.run(&on_a, &on_b).unwrap(), (name, "plan"));
    }
    let (alpha, beta) = (T::from_re_im(2.0, 1.0), real::<T>(-3));
    let sum = |whole: &Sample<T>| {
        let scaled = |factor: T| move |(row, column, value)| (row, column, factor * value);
        Sample::from_entries(
            d.shape,
            whole.entries().map(scaled(alpha)).chain(d.entries().map(scaled(beta))),
        )
    };
    let on_device = Vector::from_slice(device, &[beta]).unwrap();
    sum(&whole)
        .assert_is(&matmul_add(alpha, &on_a, &on_b, &on_device, &on_d).unwrap(), (name, "sum"));
    let plan = MatmulPlan::with_addend(on_a.pattern(), on_b.pattern(), on_d.pattern()).unwrap();
    let mut c = plan.unwritten().unwrap();
    on_b.values_mut().copy_from(&new_b.values).unwrap();
    plan.run_add_into(alpha, &on_a, &on_b, &on_device, &on_d, &mut c).unwrap();
    sum(&oracle(a, &new_b)).assert_is(&c, (name, "planned sum"));
}
