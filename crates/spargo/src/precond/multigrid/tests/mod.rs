mod ranks;

use fastrand::Rng;

use super::Multigrid;
use crate::testing::{Emulated, Sample, any_base, cases, inexact_values, on_devices, real};
use crate::{
    Base, Csr, Dense, Device, I32, Indices, Layout, Op, Operator, Scalar, SolveReport, Solver,
    SpmvPlan, Structure, Vector, dot, spmv,
};

/// The Laplacian of a weighted graph, with `grounded(node)` added to its diagonal.
fn laplacian<T: Scalar>(
    nodes: usize,
    edges: impl IntoIterator<Item = (usize, usize, f64)>,
    grounded: impl Fn(usize) -> f64,
) -> Sample<T> {
    let links =
        edges.into_iter().flat_map(|(i, j, w)| [(i, i, w), (j, j, w), (i, j, -w), (j, i, -w)]);
    let entries = links.chain((0..nodes).map(|node| (node, node, grounded(node))));
    Sample::from_entries((nodes, nodes), entries.map(|(i, j, value)| (i, j, real(value))))
}

/// The edges of a square grid. `weight` gets a node's two coordinates, and whether the edge runs along a row.
fn grid(side: usize, weight: impl Fn(usize, usize, bool) -> f64) -> Vec<(usize, usize, f64)> {
    let nodes = (0..side * side).map(|node| (node, node % side, node / side));
    let edges = nodes.flat_map(|(node, x, y)| {
        [
            (x + 1 < side).then(|| (node, node + 1, weight(x, y, true))),
            (y + 1 < side).then(|| (node, node + side, weight(x, y, false))),
        ]
    });
    edges.flatten().collect()
}

fn poisson<T: Scalar>(side: usize) -> Sample<T> {
    laplacian(side * side, grid(side, |_, _, _| 1.0), |node| f64::from(node < side))
}

/// Solves for the product with a random vector, which even a singular matrix can reach.
fn solve<T: Scalar, X: Indices>(
    solver: Solver<'_>,
    a: &Csr<T, X>,
    m: &mut Multigrid<T, X>,
) -> SolveReport {
    let (device, len) = (a.device(), a.shape().0);
    let wanted =
        Vector::from_slice(device, &inexact_values::<T>(&mut Rng::with_seed(1), len)).unwrap();
    let [mut b, mut x] = [len; 2].map(|len| Vector::zeros(device, len).unwrap());
    spmv(Op::None, T::ONE, a, &wanted, T::ZERO, &mut b).unwrap();
    let mut solver = solver.rtol(if T::DTYPE.is_single() { 1e-5 } else { 1e-8 }).maxiter(200);
    solver.solve_preconditioned((&SpmvPlan::new(a).unwrap(), a), m, &b, &mut x).unwrap()
}

/// Checks that the method needs at most so many iterations, with a lean hierarchy.
#[track_caller]
fn check(device: &Device, solver: Solver<'_>, sample: &Sample<f64>, most: usize) -> Multigrid<f64> {
    let a = sample.on::<I32>(device, Base::Zero);
    let mut m = Multigrid::new(&a).unwrap();
    let report = solve(solver, &a, &mut m);
    assert!(
        report.converged() && report.iterations <= most && m.complexity() < 2.0,
        "{report}\n{m}"
    );
    m
}

fn applied<T: Scalar, X: Indices>(m: &mut Multigrid<T, X>, x: &Vector<T>) -> Vector<T> {
    let mut y = Vector::filled(x.device(), x.len(), real(f64::NAN)).unwrap();
    m.apply(x.as_slice(), y.as_mut_slice()).map(|()| y).unwrap()
}

/// The emulator is slow, so it gets a smaller grid.
fn on_grids(case: fn(&Device)) {
    on_devices("f64 I32", Emulated::AndNvidia, case);
}

fn side(device: &Device) -> usize {
    if device.as_gpu().is_some_and(|gpu| gpu.info().multiprocessors < 8) { 24 } else { 150 }
}

cases! {
    fn it_is_a_hermitian_preconditioner_that_repeats<T, X>(device: &Device) {
        let (rng, mut sample) = (&mut Rng::with_seed(2), poisson::<T>(side(device)));
        // A small magnetic field, if the values are complex.
        let phases: Vec<_> = sample.entries().map(|(i, j, _)| 0.01 * (i as f64 - j as f64).signum() * f64::from(i != j)).collect();
        sample.values.iter_mut().zip(phases).for_each(|(value, phase)| *value = *value * T::from_re_im(phase.cos(), phase.sin()));
        let a = sample.on::<X>(device, any_base(rng));
        let mut m = Multigrid::new(&a).unwrap();
        let report = solve(Solver::cg(), &a, &mut m);
        assert!(report.converged() && report.iterations <= 16 && m.levels().len() > 1, "{report}\n{m}");

        let [u, v] = [(); 2].map(|()| Vector::from_slice(device, &inexact_values::<T>(rng, sample.shape.0)).unwrap());
        let (mu, mv) = (applied(&mut m, &u), applied(&mut m, &v));
        let size = |value: T| value.to_re_im().0.hypot(value.to_re_im().1);
        assert!(size(dot(&v, &mu).unwrap() - dot(&mv, &u).unwrap()) < 1e-4 * size(dot(&u, &mu).unwrap()));
        assert!(applied(&mut Multigrid::new(&a).unwrap(), &u).to_vec() == mu.to_vec());
    }
}

#[test]
fn iterations_hardly_grow() {
    let iterations = |side| {
        let a = poisson::<f64>(side).on::<I32>(&Device::cpu(), Base::Zero);
        solve(Solver::cg(), &a, &mut Multigrid::new(&a).unwrap()).iterations
    };
    assert!(2 * iterations(500) <= 3 * iterations(100));
}

#[test]
fn anisotropy_and_jumps() {
    on_grids(|device| {
        let n = side(device);
        let along_rows = grid(n, |_, _, along| if along { 1.0 } else { 1e-3 });
        check(
            device,
            Solver::cg(),
            &laplacian(n * n, along_rows, |node| f64::from(node % n == 0)),
            20,
        );
        let islands = grid(n, |x, y, _| if (x / 7 % 2, y / 7 % 2) == (1, 1) { 1e6 } else { 1.0 });
        check(device, Solver::cg(), &laplacian(n * n, islands, |node| f64::from(node < n)), 25);
    });
}

#[test]
fn any_units_either_sign_and_penalty_rows() {
    on_grids(|device| {
        let n = side(device);
        for (unit, solver) in [(1e-30, Solver::cg()), (1e60, Solver::cg()), (-1.0, Solver::gmres())]
        {
            let sample =
                laplacian(n * n, grid(n, |_, _, _| unit), |node| unit * f64::from(node < n));
            check(device, solver, &sample, 16);
        }
        check(
            device,
            Solver::cg(),
            &laplacian(n * n, grid(n, |_, _, _| 1.0), |node| 1e30 * f64::from(node < n)),
            30,
        );
    });
}

#[test]
fn identity_rows_whose_columns_stay() {
    on_grids(|device| {
        let n = side(device);
        let steel = laplacian::<f64>(n * n, grid(n, |_, _, _| 2e11), |_| 0.0);
        let entries = steel
            .entries()
            .map(|(i, j, value)| (i, j, if i < n { f64::from(i == j) } else { value }));
        check(device, Solver::gmres(), &Sample::from_entries(steel.shape, entries), 45);
    });
}

#[test]
fn rows_with_no_neighbours_are_never_factored() {
    let twice = Sample::from_rows(100_000, (0..100_000).map(|row| [(row, 2.0)]));
    assert_eq!(check(&Device::cpu(), Solver::cg(), &twice, 2).levels(), [(100_000, 100_000)]);
}

#[test]
fn singular_laplacians() {
    on_grids(|device| {
        let n = side(device);
        check(device, Solver::cg(), &laplacian(n * n, grid(n, |_, _, _| 0.3), |_| 0.0), 16);
        // Triangles, which each become one unknown, and nodes with no edge.
        let crumbs = (0..50).flat_map(|k| {
            [(0, 1), (1, 2), (0, 2)].map(|(i, j)| (n * n + 4 * k + i, n * n + 4 * k + j, 0.7))
        });
        check(
            device,
            Solver::cg(),
            &laplacian(n * n + 200, grid(n, |_, _, _| 0.3).into_iter().chain(crumbs), |_| 0.0),
            16,
        );

        let path = laplacian::<f64>(4, (0..3).map(|node| (node, node + 1, 1.0)), |_| 0.0)
            .on::<I32>(device, Base::Zero);
        let (plan, mut m) = (SpmvPlan::new(&path).unwrap(), Multigrid::new(&path).unwrap());
        let mut solve = |b: [f64; 4]| {
            let (b, mut x) =
                (Vector::from_slice(device, &b).unwrap(), Vector::zeros(device, 4).unwrap());
            let report =
                Solver::cg().solve_preconditioned((&plan, &path), &mut m, &b, &mut x).unwrap();
            report.converged().then(|| x.to_vec().unwrap())
        };
        let x = solve([1.0, 0.0, 0.0, -1.0]).unwrap();
        assert!(x.windows(2).all(|pair| (pair[0] - pair[1] - 1.0).abs() < 1e-4), "{x:?}");
        assert_eq!(solve([1.0, 0.0, 0.0, 0.0]), None);
    });
}

#[test]
fn the_rounding_of_a_hub_is_not_inverted() {
    for (nodes, hubs) in [(3000, 1), (5000, 1), (30_000, 1), (30_000, 2), (30_000, 5)] {
        let spokes = (0..hubs).flat_map(|hub| (hubs..nodes).map(move |node| (hub, node, 1.0)));
        check(&Device::cpu(), Solver::cg(), &laplacian(nodes, spokes, |_| 0.0), 10);
    }
}

#[test]
fn a_condition_number_past_single_precision() {
    let rod = laplacian(400_000, (1..400_000).map(|node| (node - 1, node, 1.0)), |node| {
        f64::from(node == 0)
    });
    assert!(
        check(&Device::cpu(), Solver::cg(), &rod, 40).to_string().contains("in double precision")
    );
    assert!(
        check(&Device::cpu(), Solver::cg(), &poisson(50), 16)
            .to_string()
            .contains("in single precision")
    );
}

#[test]
fn upwind_convection() {
    let (diffusion, cpu) = (poisson::<f64>(250), Device::cpu());
    for (speed, most) in [(0.1, 30), (10.0, 100)] {
        let upwind =
            grid(250, |_, _, _| speed).into_iter().flat_map(|(i, j, w)| [(j, j, w), (j, i, -w)]);
        let a = Sample::from_entries(diffusion.shape, diffusion.entries().chain(upwind))
            .on::<I32>(&cpu, Base::Zero);
        let report = solve(Solver::gmres(), &a, &mut Multigrid::new(&a).unwrap());
        assert!(report.converged() && report.iterations <= most, "{speed}: {report}");
    }
}

#[test]
fn a_weak_hub_in_the_first_row_does_not_take_the_mesh() {
    let mesh = grid(100, |_, _, _| 1.0).into_iter().map(|(i, j, w)| (i + 1, j + 1, w));
    let edges = mesh.chain((1..=10_000).map(|node| (0, node, 1e-4)));
    // With walls all round, the diagonal is even, and each of the hub's links is its largest.
    let walls = |at: usize| [at % 100, at / 100].iter().filter(|&&it| it % 99 == 0).count() as f64;
    let a = laplacian(10_001, edges, |node| node.checked_sub(1).map_or(0.0, walls));
    assert!(check(&Device::cpu(), Solver::cg(), &a, 30).levels()[1].0 > 1000);
}

#[test]
fn the_fill_of_a_social_graph_stays_bounded() {
    on_grids(|device| {
        // Each new node links to the ends of earlier edges, and so to the well linked.
        let (rng, nodes, mut edges) =
            (&mut Rng::with_seed(3), 2 * side(device).pow(2), vec![(0, 1, 1.0)]);
        for node in (2..nodes).flat_map(|node| [node; 3]) {
            let (i, j, _) = edges[rng.usize(..edges.len())];
            edges.push((node, if rng.bool() { i } else { j }, 1.0));
        }
        check(device, Solver::cg(), &laplacian(nodes, edges, |_| 0.0), 25);
    });
}

#[test]
fn rigid_motions_serve_a_truss() {
    on_grids(|device| {
        let n = side(device).min(60);
        let place = |node: usize| [(node % n) as f64, (node / n) as f64];
        let braces = (0..n * n - n)
            .filter(|node| node % n + 1 < n)
            .flat_map(|node| [(node, node + n + 1, 1.0), (node + 1, node + n, 1.0)]);
        let mut entries: Vec<_> = (0..2 * n).map(|row| (row, row, 5.0)).collect();
        for (i, j, _) in grid(n, |_, _, _| 1.0).into_iter().chain(braces) {
            let along = [0, 1].map(|axis| place(j)[axis] - place(i)[axis]);
            for (u, v) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
                let corners = [(i, i, 1.0), (j, j, 1.0), (i, j, -1.0), (j, i, -1.0)];
                entries.extend(
                    corners.map(|(i, j, sign)| (2 * i + u, 2 * j + v, sign * along[u] * along[v])),
                );
            }
        }
        let a = Sample::from_entries((2 * n * n, 2 * n * n), entries).on::<I32>(device, Base::Zero);
        // The last repeats the first, and must do no harm.
        let motions =
            (0..n * n).map(place).flat_map(|[x, y]| [1.0, 0.0, -y, 1.0, 0.0, 1.0, x, 0.0]);
        let motions = Dense::new((2 * n * n, 4), Layout::RowMajor, motions.collect::<Vec<_>>())
            .unwrap()
            .into_device(device)
            .unwrap();
        let [plain, rigid] = [None, Some(motions.view())].map(|vectors| {
            solve(Solver::cg(), &a, &mut Multigrid::for_nodes(&a, 2, vectors).unwrap())
        });
        assert!(
            plain.converged() && rigid.converged() && rigid.iterations < plain.iterations.min(25),
            "{plain}; {rigid}"
        );
    });
}

#[test]
fn blocks_and_one_triangle_are_updated_too() {
    on_grids(|device| {
        let sample = poisson::<f64>(side(device) & !1);
        let lower = Sample::from_entries(sample.shape, sample.entries().filter(|it| it.0 >= it.1));
        let mut half =
            lower.on::<I32>(device, Base::Zero).with_structure(Structure::Symmetric).unwrap();
        let mut blocks =
            sample.on::<I32>(device, Base::Zero).to_bsr((2, 2), Layout::RowMajor).unwrap();
        let mut both = [Multigrid::new(&half).unwrap(), Multigrid::new(&blocks).unwrap()];
        let x = Vector::filled(device, sample.shape.0, 1.0).unwrap();
        let before = both.each_mut().map(|m| applied(m, &x).into_vec().unwrap());

        for mut values in [half.values_mut(), blocks.values_mut()] {
            let larger: Vec<_> =
                values.as_slice().to_vec().unwrap().iter().map(|it| 4.0 * it).collect();
            values.copy_from(&larger).unwrap();
        }
        both[0].update(&half).unwrap();
        both[1].update(&blocks).unwrap();
        for (m, before) in both.iter_mut().zip(before) {
            let quarters: Vec<_> = before.iter().map(|item| item / 4.0).collect();
            assert_eq!(applied(m, &x).into_vec().unwrap(), quarters);
        }
    });
}

#[test]
fn an_update_follows_new_values_or_changes_nothing() {
    on_grids(|device| {
        let (rng, sample) = (&mut Rng::with_seed(4), poisson::<f64>(side(device)));
        let mut a = sample.on::<I32>(device, Base::Zero);
        let (mut m, x) = (
            Multigrid::new(&a).unwrap(),
            Vector::from_slice(device, &inexact_values(rng, sample.shape.0)).unwrap(),
        );
        let before = applied(&mut m, &x).into_vec().unwrap();

        a.scale_rows(&Vector::filled(device, x.len(), 4.0).unwrap()).unwrap();
        m.update(&a).unwrap();
        let quarters: Vec<_> = before.iter().map(|item| item / 4.0).collect();
        assert_eq!(applied(&mut m, &x).into_vec().unwrap(), quarters);

        a.values_mut().slice(7..8).copy_from(&[f64::NAN]).unwrap();
        assert!(m.update(&a).unwrap_err().to_string().contains("NaN"));
        assert!(
            m.update(&sample.on::<I32>(device, Base::Zero))
                .unwrap_err()
                .to_string()
                .contains("pattern")
        );
        assert_eq!(applied(&mut m, &x).into_vec().unwrap(), quarters);
    });
}

#[test]
fn bad_arguments_are_named() {
    let (a, short) = (
        poisson::<f64>(3).on::<I32>(&Device::cpu(), Base::Zero),
        Dense::new((2, 1), Layout::RowMajor, vec![1.0; 2]).unwrap(),
    );
    let refusal =
        |block, vectors| Multigrid::for_nodes(&a, block, vectors).unwrap_err().to_string();
    assert_eq!(refusal(2, None), "amg: 9 rows do not make nodes of 2");
    assert_eq!(
        refusal(1, Some(short.view())),
        "amg: the near-null vectors are 2×1, but the matrix has 9 rows"
    );
    assert_eq!(
        Multigrid::new(&poisson::<f64>(0).on::<I32>(&Device::cpu(), Base::Zero)).unwrap().levels(),
        [(0, 0)]
    );
}
