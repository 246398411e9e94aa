//! Each shape has kernels of its own, so the emulator gets a few shapes for each type. The CPU and
//! the card get more.

use fastrand::Rng;

use super::bsr_spmv;
use crate::testing::{
    BLOCK_SHAPES, BlockSample, Emulated, any_base, assert_same, inexact_values, on_devices, real,
    small_values,
};
use crate::{Base, Bsr, Complex, Device, I32, I64, I64I32, Indices, Layout, Op, Scalar, Vector};

fn check<T: Scalar, X: Indices>(device: &Device, rng: &mut Rng, sample: &BlockSample<T>) {
    let (a, entries) = (sample.on::<X>(device, any_base(rng)), sample.entries());
    for op in [Op::None, Op::Transpose, Op::ConjugateTranspose] {
        let (y_len, x_len) =
            if op == Op::None { sample.shape } else { (sample.shape.1, sample.shape.0) };
        for (alpha, beta) in [
            (T::from_re_im(2.0, -1.0), T::ZERO),
            (T::ONE, T::from_re_im(-2.0, 1.0)),
            (T::ZERO, real(3)),
        ] {
            // What a zero coefficient multiplies must not be read.
            let mut vector = |len, coefficient| {
                if coefficient == T::ZERO {
                    vec![real(f64::NAN); len]
                } else {
                    small_values::<T>(rng, len)
                }
            };
            let (x, y) = (vector(x_len, alpha), vector(y_len, beta));
            let mut expected: Vec<_> =
                y.iter().map(|&y| if beta == T::ZERO { T::ZERO } else { beta * y }).collect();
            for (row, column, value) in entries.entries().filter(|_| alpha != T::ZERO) {
                match op {
                    Op::None => expected[row] += alpha * value * x[column],
                    Op::Transpose => expected[column] += alpha * value * x[row],
                    Op::ConjugateTranspose => expected[column] += alpha * value.conj() * x[row],
                }
            }
            let [x, mut y, alpha] =
                [x, y, vec![alpha]].map(|items| Vector::from_slice(device, &items).unwrap());
            bsr_spmv(op, &alpha, &a, &x, beta, &mut y).unwrap();
            assert_same(
                &y.to_vec().unwrap(),
                &expected,
                (op, beta, sample.shape, sample.block, sample.layout),
            );
        }
    }
}

/// Random rows, with empty ones, repeats, and one of `longest` blocks.
fn check_shape<T: Scalar, X: Indices>(
    device: &Device,
    block: (usize, usize),
    layout: Layout,
    longest: usize,
) {
    let rng = &mut Rng::with_seed((block.0 * 1000 + block.1) as u64);
    let mut lengths: Vec<_> = (0..3 + 100 / block.0).map(|_| rng.usize(0..4)).collect();
    lengths[1] = longest;
    let mut samples =
        std::iter::repeat_with(|| BlockSample::<T>::random(rng, &lengths, 5, block, false));
    let sample = samples.find(|sample| sample.layout == layout).unwrap();
    check::<T, X>(device, rng, &sample);
}

#[test]
fn small_blocks_with_a_long_row() {
    on_devices("f64", Emulated::AndNvidia, |device| {
        check_shape::<f64, I32>(device, (3, 3), Layout::RowMajor, 3000)
    });
    on_devices("c64", Emulated::At(64), |device| {
        check_shape::<Complex<f32>, I64I32>(device, (2, 5), Layout::ColumnMajor, 1200)
    });
}

#[test]
fn blocks_taller_or_wider_than_a_warp() {
    on_devices("c128", Emulated::AndOlderCards, |device| {
        check_shape::<Complex<f64>, I64>(device, (129, 7), Layout::ColumnMajor, 90)
    });
    on_devices("f32", Emulated::At(32), |device| {
        check_shape::<f32, I32>(device, (2, 70), Layout::RowMajor, 500)
    });
}

#[test]
fn every_shape_in_both_layouts() {
    on_devices("c64", Emulated::No, |device| {
        for block in BLOCK_SHAPES.into_iter().chain([(2, 2), (4, 4), (6, 6)]) {
            for layout in [Layout::RowMajor, Layout::ColumnMajor] {
                check_shape::<Complex<f32>, I64I32>(device, block, layout, 9);
            }
        }
    });
}

#[test]
fn empty_matrices_scale_y() {
    on_devices("f32", Emulated::At(32), |device| {
        for shape in [(0, 5), (5, 0), (5, 5)] {
            let sample = BlockSample::<f32> {
                shape,
                block: (2, 70),
                layout: Layout::RowMajor,
                blocks: vec![],
            };
            check::<f32, I32>(device, &mut Rng::with_seed(1), &sample);
        }
    });
}

#[test]
fn a_large_matrix_gives_the_same_bits_for_any_threads() {
    on_devices("f64", Emulated::No, |device| {
        let rng = &mut Rng::with_seed(2);
        let sample = BlockSample::<f64>::random(rng, &[27; 1500], 1500, (3, 3), false);
        check::<f64, I32>(device, rng, &sample);

        let a = sample.on::<I32>(device, Base::Zero);
        let x = Vector::from_slice(device, &inexact_values::<f64>(rng, sample.shape.1)).unwrap();
        let product = |threads| {
            let (pool, mut y) = (
                rayon::ThreadPoolBuilder::new().num_threads(threads),
                Vector::zeros(device, sample.shape.0).unwrap(),
            );
            pool.build().unwrap().install(|| bsr_spmv(Op::None, 1.0, &a, &x, 0.0, &mut y)).unwrap();
            y.to_vec().unwrap()
        };
        assert_same(&product(1), &product(3), ());
    });
}

#[test]
fn vectors_have_the_true_shape() {
    let a = Bsr::<f64>::new((2, 5), (2, 3), Layout::RowMajor, vec![0, 1], vec![1], vec![1.0; 6])
        .unwrap();
    let error = bsr_spmv(Op::None, 1.0, &a, &[1.0; 6], 0.0, &mut [0.0; 2]).unwrap_err();
    assert_eq!(error.to_string(), "spmv: x has 6 items, but a 2×5 matrix needs 5");
}
