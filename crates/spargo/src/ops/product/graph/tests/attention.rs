use fastrand::Rng;
use half::{bf16, f16};

use super::super::{Attention, Backward, Float, Score};
use super::{
    LENGTHS, assert_near, download, eighths, plain_softmax, poisoned, upload, upload_sums,
};
use crate::testing::{Columns, Emulated, Sample, any_base, on_devices};
use crate::{Device, I32, I64I32, Indices};

const GAT: Score = Score::Additive(0.25);
const DOT: Score = Score::Dot(0.5);
/// A short list of rows, of which one is split.
const FEW: &[usize] = &[3, 0, 300, 1];

/// The heads, and the widths of a key and of a value.
type Widths = (usize, usize, usize);

/// The result, and the gradients to the queries, the keys and the values, with every weight stored.
fn plain(a: &Sample<f64>, score: Score, widths: Widths, arrays: &[Vec<f64>; 4]) -> [Vec<f64>; 4] {
    let ((heads, key_width, width), [q, k, v, g]) = (widths, arrays);
    let [mut o, mut to_q, mut to_k, mut to_v] = [g, q, k, v].map(|like| vec![0.0; like.len()]);
    let dot = |a: &[f64], i: usize, b: &[f64], j: usize, len: usize| -> f64 {
        (0..len).map(|at| a[i * len + at] * b[j * len + at]).sum()
    };
    for i in 0..a.shape.0 * heads {
        let keys: Vec<_> = a.row(i / heads).map(|(column, _)| column * heads + i % heads).collect();
        let score_of = |&j: &usize| match score {
            Score::Dot(scale) => scale * dot(q, i, k, j, key_width),
            Score::Additive(slope) => (q[i] + k[j]).max(slope * (q[i] + k[j])),
        };
        let weights = plain_softmax(&keys.iter().map(score_of).collect::<Vec<_>>());
        let entries = || keys.iter().copied().zip(weights.iter().copied());
        let mean: f64 = entries().map(|(j, weight)| weight * dot(g, i, v, j, width)).sum();
        for (j, weight) in entries() {
            for at in 0..width {
                o[i * width + at] += weight * v[j * width + at];
                to_v[j * width + at] += weight * g[i * width + at];
            }
            let to_score = weight * (dot(g, i, v, j, width) - mean);
            for (i, j) in (i * key_width..).zip(j * key_width..).take(key_width) {
                let (by_query, by_key) = match score {
                    Score::Dot(scale) => (scale * k[j], scale * q[i]),
                    Score::Additive(slope) if q[i] + k[j] <= 0.0 => (slope, slope),
                    Score::Additive(_) => (1.0, 1.0),
                };
                to_q[i] += to_score * by_query;
                to_k[j] += to_score * by_key;
            }
        }
    }
    [o, to_q, to_k, to_v]
}

fn check<S: Float, X: Indices>(
    device: &Device,
    lengths: &[usize],
    score: Score,
    widths: Widths,
    tolerance: f64,
) {
    let (rng, (heads, key_width, width)) = (&mut Rng::with_seed(1), widths);
    // With so few columns, the transpose has long rows too.
    let (rows, cols) = (lengths.len(), 12);
    let a = Sample::<f64>::random(rng, lengths, cols, Columns::Anywhere);
    let sizes = [rows * key_width, cols * key_width, cols * width, rows * width];
    let arrays = sizes.map(|len| eighths(rng, len * heads));
    let expected = plain(&a, score, widths, &arrays);

    let transposed = super::transposed(&a);
    let [a, transposed] = [a, transposed].map(|it| it.on::<X>(device, any_base(rng)));
    let arrays = arrays.map(|items| upload::<S>(device, &items));
    let [queries, keys, values, gradient] = arrays.each_ref().map(|it| it.as_slice());
    let [a, transposed] = [&a, &transposed].map(|it| it.pattern().view().into());
    let given = Attention { a, score, heads, key_width, width, queries, keys, values };
    let mut found = expected.each_ref().map(|like| poisoned::<S>(device, like.len()));
    let [result, to @ ..] = &mut found;
    let mut normalisers = upload_sums(device, &vec![f64::NAN; rows * heads * 2]);
    given.run(result.as_mut_slice(), normalisers.as_mut_slice()).unwrap();
    let (result, normalisers) = (result.as_slice(), normalisers.as_slice());
    let kept = Backward { transposed, result, normalisers, gradient };
    given.backward(kept, to.each_mut().map(|it| it.as_mut_slice())).unwrap();
    for (at, (found, expected)) in found.iter().zip(&expected).enumerate() {
        assert_near(&download(found), expected, tolerance, (at, score, widths));
    }
}

#[test]
fn additive_scores_match_their_definition() {
    on_devices("f32 I32", Emulated::AndNvidia, |device| {
        check::<f32, I32>(device, &LENGTHS, GAT, (3, 1, 12), 2e-4);
        for lengths in [FEW, &[0, 0], &[]] {
            check::<f32, I32>(device, lengths, GAT, (9, 1, 16), 2e-4);
        }
    });
    on_devices("bf16 I32", Emulated::AndAmd, |device| {
        check::<bf16, I32>(device, FEW, GAT, (2, 1, 16), 0.03);
    });
}

#[test]
fn dot_products_match_their_definition() {
    on_devices("f64 I64I32", Emulated::AndAmd, |device| {
        check::<f64, I64I32>(device, &LENGTHS, DOT, (2, 3, 1), 1e-12);
        check::<f64, I64I32>(device, FEW, DOT, (3, 2, 5), 1e-12);
    });
    on_devices("f16 I32", Emulated::AndNvidia, |device| {
        // A head this wide gives each lane two packs.
        check::<f16, I32>(device, FEW, DOT, (2, 16, 264), 0.005);
    });
}
