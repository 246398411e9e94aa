//! Misuse gets a clear error, changes nothing, and leaves the device usable.
#![allow(unsafe_code)]

use fastrand::Rng;
use spargo_emu::{Emulator, Order};

use super::check;
use crate::testing::{Columns, Emulated, Sample, emulator, on_devices};
use crate::{
    Base, Csr, Device, Error, Op, Result, Slice, SliceMut, SpmvPlan, Structure, Vector, spmv,
};

fn upper(device: &Device, cols: usize) -> Csr<f64> {
    Csr::new((2, cols), vec![0, 2, 3], vec![0, 1, 1], vec![1.0, 2.0, 3.0])
        .unwrap()
        .into_device(device)
        .unwrap()
}

fn ones(device: &Device, len: usize) -> Vector<f64> {
    Vector::from_slice(device, &vec![1.0; len]).unwrap()
}

#[track_caller]
fn message(result: Result<()>) -> String {
    result.unwrap_err().to_string()
}

#[test]
fn wrong_lengths_are_named() {
    on_devices("f64", Emulated::At(32), |device| {
        let (a, two, three, mut y) =
            (upper(device, 3), ones(device, 2), ones(device, 3), ones(device, 2));
        assert_eq!(
            message(spmv(Op::None, 1.0, &a, &two, 0.0, &mut y)),
            "spmv: x has 2 items, but a 2×3 matrix needs 3"
        );
        assert_eq!(
            message(spmv(Op::Transpose, 1.0, &a, &two, 0.0, &mut y)),
            "spmv: y has 2 items, but the transpose of a 2×3 matrix needs 3"
        );
        assert_eq!(
            message(spmv(Op::None, &two, &a, &three, 0.0, &mut y)),
            "spmv: alpha has 2 items, not 1"
        );
        assert_eq!(y.to_vec().unwrap(), [1.0, 1.0]);
    });
}

#[test]
fn operands_on_another_device_are_named() {
    on_devices("f64", Emulated::At(32), |device| {
        if !device.is_gpu() {
            return;
        }
        let (a, x, mut y) = (upper(device, 2), ones(device, 2), ones(device, 2));
        let expected = |name| {
            format!(
                "spmv: the matrix is on {device} but {name} is on cpu; move one with `into_device`"
            )
        };
        assert_eq!(message(spmv(Op::None, 1.0, &a, &[1.0; 2], 0.0, &mut y)), expected("x"));
        assert_eq!(message(spmv(Op::None, 1.0, &a, &x, 0.0, &mut [1.0; 2])), expected("y"));
        assert_eq!(
            message(spmv(Op::None, 1.0, &a, &x, Slice::from(&[0.0]), &mut y)),
            expected("beta")
        );
    });
}

#[test]
fn the_callers_stream_is_a_device_of_its_own() {
    on_devices("f64", Emulated::At(32), |device| {
        if !device.is_gpu() {
            return;
        }
        // SAFETY: the default stream always exists.
        let other = unsafe { device.with_stream(std::ptr::null_mut()) };
        assert_eq!(other.stream(), Some(std::ptr::null_mut()));
        let (a, x, mut y) = (upper(&other, 2), ones(device, 2), ones(&other, 2));
        assert!(
            message(spmv(Op::None, 1.0, &a, &x, 0.0, &mut y))
                .contains("the matrix and x are on different streams")
        );
        spmv(Op::None, 1.0, &a, &x.into_device(&other).unwrap(), 1.0, &mut y).unwrap();
        assert_eq!(y.to_vec().unwrap(), [4.0, 4.0]);
    });
}

#[test]
fn a_plan_takes_only_the_pattern_it_analysed() {
    on_devices("f64", Emulated::At(32), |device| {
        let (a, x, mut y) = (upper(device, 2), ones(device, 2), ones(device, 2));
        let plan = SpmvPlan::new(&a).unwrap();
        let sibling = Csr::from_pattern(a.pattern().clone(), ones(device, 3)).unwrap();
        plan.run(1.0, &sibling, &x, 0.0, &mut y).unwrap();
        assert_eq!(y.to_vec().unwrap(), [2.0, 1.0]);

        let symmetric = sibling.with_structure(Structure::Symmetric).unwrap();
        assert_eq!(
            message(plan.run(1.0, &symmetric, &x, 0.0, &mut y)),
            "spmv: the plan is for a General matrix, but this one is Symmetric; make a new plan"
        );
        // The newcomer is likely to get the freed arrays' addresses.
        drop((a, symmetric));
        assert!(matches!(
            plan.run(1.0, &upper(device, 2), &x, 0.0, &mut y),
            Err(Error::WrongPlan { .. })
        ));
    });
}

#[test]
fn x_and_y_may_not_overlap() {
    on_devices("f64", Emulated::At(32), |device| {
        let (a, mut both) = (upper(device, 2), ones(device, 4));
        let pointer = both.as_mut_slice().as_mut_ptr();
        // SAFETY: all ranges lie in `both`.
        let product = |shift| unsafe {
            let y = SliceMut::from_raw_parts(device, pointer.wrapping_add(shift), 2);
            spmv(Op::None, 1.0, &a, Slice::from_raw_parts(device, pointer, 2), 0.0, y)
        };
        assert_eq!([message(product(0)), message(product(1))], ["spmv: y overlaps x"; 2]);
        product(2).unwrap();
        assert_eq!(both.to_vec().unwrap(), [1.0, 1.0, 3.0, 3.0]);
    });
}

#[test]
fn a_full_device_stays_usable() {
    let rng = &mut Rng::with_seed(20);
    let Some(device) = emulator(Emulator::new(32, Order::Forward).with_memory(1 << 20)) else {
        return;
    };
    let sample = Sample::<f64>::random(rng, &[10; 1000], 100, Columns::Anywhere);
    let a: Csr<f64> = sample.on(&device, Base::Zero);
    let hoard_by = |bytes| {
        std::iter::from_fn({
            let device = &device;
            move || Vector::<u8>::zeros(device, bytes).ok()
        })
    };
    let hoard: Vec<_> = hoard_by(1000).chain(hoard_by(8)).collect();
    assert!(matches!(SpmvPlan::new(&a), Err(Error::OutOfMemory { .. })));
    drop(hoard);
    check(rng, Op::None, &sample, a.view(), "after running out");
}

#[test]
fn an_allocation_that_is_too_large_is_an_error() {
    on_devices("f64", Emulated::At(32), |device| {
        let whole_card = device.as_gpu().map(|gpu| gpu.info().memory_bytes / 8);
        let kept = ones(device, 2);
        for len in [usize::MAX, 1 << 50].into_iter().chain(whole_card) {
            assert!(
                matches!(Vector::<f64>::zeros(device, len), Err(Error::OutOfMemory { .. })),
                "{len}"
            );
        }
        let mut y = ones(device, 2);
        spmv(Op::None, 1.0, &upper(device, 2), &kept, 0.0, &mut y).unwrap();
        assert_eq!(y.to_vec().unwrap(), [3.0, 3.0]);
    });
}
