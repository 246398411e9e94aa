//! Every operation on every real matrix of the shared folder, on the CPU and on the card.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use spargo::{Complex, Csr, Device, Op, SpmvPlan, Vector};

type C = Complex<f64>;
type Entries = BTreeMap<(usize, usize), C>;

fn entries(a: &Csr<C>) -> Entries {
    let (offsets, columns) =
        (a.pattern().offsets().to_vec().unwrap(), a.pattern().columns().to_vec().unwrap());
    let rows =
        offsets.windows(2).enumerate().flat_map(|(row, ends)| (ends[0]..ends[1]).map(move |_| row));
    rows.zip(columns)
        .map(|(row, column)| (row, column as usize))
        .zip(a.values().to_vec().unwrap())
        .collect()
}

fn check_product(a: &Csr<C>, op: Op, applied: &Entries, name: &str) {
    let (y_len, x_len) = if op == Op::None { a.shape() } else { (a.shape().1, a.shape().0) };
    let x: Vec<_> = (0..x_len).map(|index| C::from_polar(1.0, index as f64)).collect();
    let mut expected = vec![(C::ZERO, 0.0); y_len];
    for (&(row, column), value) in applied {
        expected[row] = (expected[row].0 + value * x[column], expected[row].1 + value.norm());
    }
    let x = Vector::from_slice(a.device(), &x).unwrap();
    let [mut planned, mut unplanned] =
        [(); 2].map(|()| Vector::from_slice(a.device(), &vec![C::from(f64::NAN); y_len]).unwrap());
    SpmvPlan::with_op(a, op).unwrap().run(C::ONE, a, &x, C::ZERO, &mut planned).unwrap();
    spargo::spmv(op, C::ONE, a, &x, C::ZERO, &mut unplanned).unwrap();
    for y in [planned, unplanned] {
        for (row, (found, (sum, size))) in
            y.into_vec().unwrap().into_iter().zip(&expected).enumerate()
        {
            assert!(
                (found - sum).norm() <= 1e-13 * size,
                "{name}, {op:?}, row {row}: {found} for {sum}"
            );
        }
    }
}

#[test]
fn real_matrices_agree_with_the_definitions() {
    let beside = || Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared");
    let folder =
        std::env::var_os("SPARGO_SHARED").map_or_else(beside, PathBuf::from).join("matrices");
    let Ok(files) = folder.read_dir() else {
        return spargo_emu::skip("shared", &format!("there is no {}", folder.display()));
    };
    let paths: Vec<_> = files
        .map(|file| file.unwrap().path())
        .filter(|path| path.extension() == Some("gz".as_ref()))
        .collect();
    assert!(!paths.is_empty());
    let card = Device::gpu(0).inspect_err(|error| spargo_emu::skip("gpu", &error.to_string())).ok();

    for path in paths {
        let host: Csr<C> = spargo_io::read(&path).unwrap();
        let plain = entries(&host);
        let adjoint: Entries =
            plain.iter().map(|(&(row, column), value)| ((column, row), value.conj())).collect();
        let threshold =
            0.9 * plain.values().map(|value| value.norm()).sum::<f64>() / plain.len() as f64;
        let large: Entries =
            plain.clone().into_iter().filter(|entry| entry.1.norm() > threshold).collect();
        let is_square = host.shape().0 == host.shape().1;
        let mut sum = if is_square { adjoint.clone() } else { large.clone() };
        plain.iter().for_each(|(&place, value)| *sum.entry(place).or_default() += value);

        for device in [Device::cpu()].iter().chain(&card) {
            let (a, name) =
                (host.to_device(device).unwrap(), format!("{} on {device}", path.display()));
            check_product(&a, Op::None, &plain, &name);
            check_product(&a, Op::ConjugateTranspose, &adjoint, &name);
            let (transposed, pruned) =
                (a.conjugate_transpose().unwrap(), a.prune(threshold).unwrap());
            assert!(entries(&transposed) == adjoint, "the transpose of {name}");
            assert!(entries(&pruned) == large, "pruning {name}");
            assert!(
                entries(&a.add(if is_square { &transposed } else { &pruned }).unwrap()) == sum,
                "adding to {name}"
            );
        }
    }
}
