//! Multigrid and the solvers on several processes, for which threads stand.

use fastrand::Rng;

use super::super::hierarchy::Skeleton;
use super::{applied, grid, laplacian, poisson, side};
use crate::testing::{Emulated, Sample, cases, inexact_values, on_devices, on_ranks, real};
use crate::{
    Csr, Dense, Device, Error, Halo, I32, Layout, Multigrid, Outcome, Preconditioner, Scalar,
    SolveReport, Solver, Vector,
};

fn evenly(len: usize, parts: usize) -> Vec<usize> {
    (0..=parts).map(|part| len * part / parts).collect()
}

fn cube(side: usize) -> Sample<f64> {
    let edges = (0..side.pow(3)).flat_map(|node| {
        let steps = [1, side, side * side].into_iter();
        steps
            .filter(move |step| node / step % side + 1 < side)
            .map(move |step| (node, node + step, 1.0))
    });
    laplacian(side.pow(3), edges, |node| f64::from(node % side == 0))
}

fn product<T: Scalar>(a: &Sample<T>, x: &[T]) -> Vec<T> {
    (0..a.shape.0)
        .map(|row| a.row(row).fold(T::ZERO, |sum, (at, value)| sum + value * x[at]))
        .collect()
}

/// The report that all ranks get, once the residual of their x has been checked against the whole matrix.
#[track_caller]
fn solved<T: Scalar>(
    device: &Device,
    a: &Sample<T>,
    bounds: &[usize],
    solver: impl Fn() -> Solver<'static> + Sync,
) -> SolveReport {
    let b = product(a, &inexact_values(&mut Rng::with_seed(1), a.shape.0));
    let (reports, xs): (Vec<_>, Vec<_>) = on_ranks(bounds, |rank| {
        let ((a, halo), own) = (rank.share::<T, I32>(a, device), &b[rank.rows()]);
        let (b, mut x) =
            (Vector::from_slice(device, own).unwrap(), Vector::zeros(device, own.len()).unwrap());
        (
            solver().rtol(1e-8).solve_across(&a, &halo, None, &b, &mut x).unwrap(),
            x.to_vec().unwrap(),
        )
    })
    .into_iter()
    .unzip();
    let square = |value: T| value.to_re_im().0.powi(2) + value.to_re_im().1.powi(2);
    let residual = product(a, &xs.concat()).into_iter().zip(&b).map(|(ax, &b)| square(b - ax));
    assert!(
        residual.sum::<f64>() <= 1.1e-16 * b.iter().map(|&b| square(b)).sum::<f64>(),
        "{}",
        reports[0]
    );
    assert!(
        reports[0].converged() && reports.iter().all(|it| it.to_string() == reports[0].to_string())
    );
    reports[0]
}

fn cg_with_multigrid() -> Solver<'static> {
    Solver::cg().preconditioner(Preconditioner::Amg)
}

#[test]
fn sixteen_ranks_need_hardly_more_iterations_than_one() {
    let along_columns = grid(200, |_, _, along| if along { 1e-3 } else { 1.0 });
    let anisotropic = laplacian(40_000, along_columns, |node| f64::from(node < 200));
    for a in [cube(40), poisson(300), anisotropic] {
        let [one, many] = [1, 16].map(|parts| {
            solved(&Device::cpu(), &a, &evenly(a.shape.0, parts), cg_with_multigrid).iterations
        });
        assert!(10 * many <= 13 * one, "{many} against {one}, for {} rows", a.shape.0);
    }
}

/// The same matrix, with its nodes of `block` rows in a random order.
fn shuffled(a: &Sample<f64>, block: usize) -> Sample<f64> {
    let mut order: Vec<_> = (0..a.shape.0 / block).collect();
    Rng::with_seed(5).shuffle(&mut order);
    let place = |row: usize| order[row / block] * block + row % block;
    Sample::from_entries(a.shape, a.entries().map(|(i, j, value)| (place(i), place(j), value)))
}

#[test]
fn a_rank_whose_rows_are_no_neighbours_needs_no_more_iterations() {
    on_devices("f64 I32", Emulated::At(32), |device| {
        let a = shuffled(&poisson(side(device)), 1);
        let [one, many] = [1, 3].map(|parts| {
            solved(device, &a, &evenly(a.shape.0, parts), cg_with_multigrid).iterations
        });
        assert!(many <= one + 1, "{many} against {one}");
    });
}

#[test]
fn small_levels_are_gathered() {
    let a = poisson::<f64>(320);
    let printed = on_ranks(&evenly(a.shape.0, 16), |rank| {
        let (a, halo) = rank.share::<f64, I32>(&a, &Device::cpu());
        Multigrid::across(&a, &halo, 1, None).unwrap().to_string()
    });
    assert!(printed.iter().all(|text| *text == printed[0]));
    let holders = printed[0].lines().skip(2).map(|line| line.rsplit(' ').next().unwrap());
    assert_eq!(holders.collect::<Vec<_>>()[..4], ["16", "3", "1", "1"], "{}", printed[0]);
}

/// The entries of a rank's rows, which start at `first`, with the whole matrix's numbers.
fn entries(a: &Csr<f64>, first: usize, columns: &Halo) -> Vec<(usize, usize, f64)> {
    let numbers: Vec<_> = columns.own().chain(columns.ghosts().iter().copied()).collect();
    Sample::of(a).entries().map(|(i, j, value)| (first + i, numbers[j], value)).collect()
}

#[test]
fn a_coarse_matrix_is_the_galerkin_product_of_the_whole() {
    on_devices("f64 I32", Emulated::At(32), |device| {
        // The larger grid's first coarse level stays on its ranks, and the smaller one's is gathered.
        let n = side(device).max(40);
        let a = poisson::<f64>(n);
        let levels = on_ranks(&[0, n * n / 3 + 5, n * n / 3 + 5, n * n], |rank| {
            let (a, halo) = rank.share::<f64, I32>(&a, device);
            let ones = Vector::filled(device, a.shape().0, 1.0).unwrap();
            let levels = Skeleton::new(halo, 1, ones, 1).run(a, f64::EPSILON).unwrap();
            let (fine, transfers) =
                (&levels.levels[0], levels.levels[0].transfers.as_ref().unwrap());
            let coarse =
                levels.levels.get(1).map(|it| entries(&it.a, it.halo.own().start, &it.halo));
            let first = rank.rows().start;
            (
                entries(&fine.a, first, &fine.halo),
                entries(&transfers.p, first, &transfers.halo),
                coarse,
            )
        });
        let p: Vec<_> = levels.iter().flat_map(|it| it.1.clone()).collect();
        let width = p.iter().map(|entry| entry.1 + 1).max().unwrap();
        let p = Sample::from_entries((n * n, width), p);
        let terms = levels.iter().flat_map(|it| &it.0).flat_map(|&(i, j, value)| {
            let p = &p;
            p.row(i).flat_map(move |(k, left)| {
                p.row(j).map(move |(l, right)| (k, l, left * value * right))
            })
        });
        let expected = Sample::from_entries((width, width), terms);
        let found: Vec<_> = levels.iter().flat_map(|it| it.2.clone().unwrap()).collect();
        assert_eq!(found.len(), expected.values.len());
        let found = Sample::from_entries((width, width), found);
        for (found, expected) in found.entries().zip(expected.entries()) {
            assert!(
                (found.0, found.1) == (expected.0, expected.1)
                    && (found.2 - expected.2).abs() < 1e-12
            );
        }
    });
}

cases! {
    fn an_update_gives_the_bits_of_a_new_set_up<T, X>(device: &Device) {
        let n = side(device).min(40);
        let (first, mut second) = (poisson::<T>(n), poisson::<T>(n));
        second.values.iter_mut().for_each(|value| *value = *value * real(3));
        on_ranks(&[0, 0, n * n / 2 + 3, n * n], |rank| {
            let (a, halo) = rank.share::<T, X>(&first, device);
            let values = Vector::from_slice(device, rank.share::<T, X>(&second, device).0.values()).unwrap();
            let (b, mut m) = (Csr::from_pattern(a.pattern().clone(), values).unwrap(), Multigrid::across(&a, &halo, 1, None).unwrap());
            let x = Vector::from_slice(device, &inexact_values::<T>(&mut Rng::with_seed(3), a.shape().0)).unwrap();
            let before = applied(&mut m, &x).to_vec();
            m.update(&b).unwrap();
            let after = applied(&mut m, &x).to_vec();
            assert!(after == applied(&mut Multigrid::across(&b, &halo, 1, None).unwrap(), &x).to_vec());
            assert!(x.is_empty() || after != before);
        });
    }
}

#[test]
fn any_cut_of_any_graph_is_solved() {
    let rng = &mut Rng::with_seed(4);
    for round in 0..40 {
        let nodes = [1, 2, 7, 100, 400, 3000][round % 6];
        let reach = if rng.bool() { nodes } else { 5 };
        let edges: Vec<_> = (0..3 * nodes)
            .map(|k| (k / 3, (k / 3 + rng.usize(..reach)) % nodes, rng.f64()))
            .collect();
        let a = laplacian::<f64>(nodes, edges, |node| f64::from(node % 50 == 0));
        let mut bounds: Vec<_> =
            (0..rng.usize(1..6)).map(|_| rng.usize(..=nodes)).chain([0, nodes]).collect();
        bounds.sort_unstable();
        let report = solved(&Device::cpu(), &a, &bounds, cg_with_multigrid);
        assert!(report.iterations <= 60, "{report}, with {bounds:?}");
    }
}

#[test]
fn nodes_of_several_rows_keep_their_own_vectors() {
    let (n, cpu) = (60, &Device::cpu());
    let scalar = poisson::<f64>(n);
    let coupled = scalar.entries().flat_map(|(i, j, value)| {
        [(0, 0, 2.0), (0, 1, 1.0), (1, 0, 1.0), (1, 1, 3.0)]
            .map(|(k, l, by)| (2 * i + k, 2 * j + l, by * value))
    });
    let a = Sample::from_entries((2 * n * n, 2 * n * n), coupled);
    let iterations = |a: &Sample<f64>, parts: usize| {
        let bounds: Vec<_> = evenly(n * n, parts).into_iter().map(|node| 2 * node).collect();
        on_ranks(&bounds, |rank| {
            let ((a, halo), rows) = (rank.share::<f64, I32>(a, cpu), rank.rows().len());
            let vectors = rank.rows().flat_map(|row| [1.0, (row % 2) as f64]).collect::<Vec<_>>();
            let vectors = Dense::new((rows, 2), Layout::RowMajor, vectors).unwrap();
            let mut m = Multigrid::across(&a, &halo, 2, Some(vectors.view())).unwrap();
            let (b, mut x) = (vec![1.0; rows], vec![0.0; rows]);
            let report =
                Solver::cg().rtol(1e-8).solve_across(&a, &halo, Some(&mut m), &b, &mut x).unwrap();
            assert!(report.converged(), "{report}");
            report.iterations
        })[0]
    };
    // In the last, only the first rows of two nodes meet, so a ghost is half of a node.
    let halves = a.entries().filter(|&(i, j, _)| i == j || i % 2 + j % 2 == 0);
    let halves = shuffled(&Sample::from_entries(a.shape, halves), 2);
    for a in [shuffled(&a, 2), a, halves] {
        assert!(10 * iterations(&a, 5) <= 13 * iterations(&a, 1));
    }
}

#[test]
fn every_method_and_preconditioner_works_across() {
    on_devices("f64 I32", Emulated::At(32), |device| {
        let (a, bounds) = (poisson::<f64>(12), [0, 50, 50, 144]);
        let choices: [(fn() -> Solver<'static>, _); 5] = [
            (|| Solver::cg().preconditioner(Preconditioner::Ic0), ("cg", "ic0")),
            (|| Solver::gmres().preconditioner(Preconditioner::Ilu0), ("gmres", "ilu0")),
            (Solver::minres, ("minres", "jacobi")),
            (Solver::direct, ("direct", "cholesky")),
            (Solver::auto, ("direct", "cholesky")),
        ];
        for (solver, names) in choices {
            let report = solved(device, &a, &bounds, solver);
            assert_eq!((report.method, report.preconditioner), names);
        }
    });
}

#[test]
fn the_choice_of_a_method_is_that_of_one_process() {
    let (cpu, mut skew, mut indefinite) =
        (&Device::cpu(), poisson::<f64>(260), poisson::<f64>(260));
    let places: Vec<_> = skew.entries().map(|(i, j, _)| (i, j)).collect();
    for (at, (i, j)) in places.into_iter().enumerate() {
        // Only entries that cross a border break the symmetry.
        skew.values[at] *= if i < 130 * 260 && j >= 130 * 260 { 0.9 } else { 1.0 };
        indefinite.values[at] -= if i == j { 3.3 } else { 0.0 };
    }
    for (a, names) in
        [(poisson(260), ("cg", "amg")), (skew, ("gmres", "amg")), (indefinite, ("direct", "lu"))]
    {
        let report = solved(cpu, &a, &evenly(a.shape.0, 4), Solver::auto);
        assert_eq!((report.method, report.preconditioner), names);
    }
    let singular = Sample::from_dense(2, &[1.0, 1.0, 1.0, 1.0]);
    let outcomes = on_ranks(&[0, 1, 2], |rank| {
        let ((a, halo), b) = (rank.share::<f64, I32>(&singular, cpu), [rank.rows().start as f64]);
        Solver::auto().solve_across(&a, &halo, None, &b, &mut [0.0]).unwrap().outcome
    });
    assert_eq!(outcomes, [Outcome::Singular; 2]);
}

#[test]
fn a_fault_on_one_rank_is_an_error_on_all() {
    let (cpu, a, mut poisoned) = (&Device::cpu(), poisson::<f64>(20), poisson::<f64>(20));
    *poisoned.values.last_mut().unwrap() = f64::NAN;
    let errors = on_ranks(&[0, 200, 400], |rank| {
        let ((a, halo), is_last) = (rank.share::<f64, I32>(&a, cpu), rank.network.rank() == 1);
        let (b, mut x) = (vec![1.0; 200 - usize::from(is_last)], vec![0.0; 200]);
        let ghosts = if is_last { vec![300] } else { vec![] };
        let errors: [Error; 5] = [
            Multigrid::across(&a, &halo, if is_last { 3 } else { 1 }, None).unwrap_err(),
            Multigrid::across(&a, &halo, if is_last { 2 } else { 1 }, None).unwrap_err(),
            Multigrid::across(&rank.share::<f64, I32>(&poisoned, cpu).0, &halo, 1, None)
                .unwrap_err(),
            Solver::cg().solve_across(&a, &halo, None, &b, &mut x).unwrap_err(),
            Halo::new(rank.network.clone(), rank.partition.clone(), ghosts, cpu).unwrap_err(),
        ];
        errors.map(|error| error.to_string())
    });
    let causes = [
        "do not make nodes of 3",
        "different numbers of rows",
        "NaN",
        "b has 199 items",
        "the ghost 300",
    ];
    for ((first, last), cause) in errors[0].iter().zip(&errors[1]).zip(causes) {
        assert!(
            last.contains(cause) && (first == last || first.ends_with("on process 1")),
            "{first}; {last}"
        );
    }
}
