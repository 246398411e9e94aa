//! `spargo solve`, and the benchmark of the product with many vectors.

use crate::support::{Desk, PLATE};

const HEADER: &str = "%%MatrixMarket matrix coordinate real general\n";

fn desk() -> Desk {
    let matrix = |entries: &str| format!("{HEADER}{entries}");
    Desk::with(&[
        ("plate.mtx", PLATE),
        ("drift.mtx", &matrix("2 2 3\n1 1 2\n1 2 1\n2 2 4\n")),
        ("saddle.mtx", &matrix("2 2 2\n1 1 1\n2 2 -0.5\n")),
        ("hollow.mtx", &matrix("2 2 3\n1 2 1\n2 1 2\n2 2 3\n")),
        ("skew.mtx", &matrix("2 2 4\n1 1 1\n1 2 5\n2 1 -5\n2 2 1\n")),
        ("singular.mtx", &matrix("2 2 4\n1 1 9\n1 2 6\n2 1 6\n2 2 4\n")),
        ("wide.mtx", &matrix("1 2 1\n1 1 1\n")),
        ("b.txt", "4\n8\n"),
        ("x.txt", "1\n2\n"),
    ])
}

fn numbers(market: &str) -> Vec<f64> {
    market
        .lines()
        .filter(|line| !line.starts_with('%'))
        .skip(1)
        .map(|line| line.parse().unwrap())
        .collect()
}

#[test]
fn a_solution_times_the_matrix_is_the_ones_that_b_defaults_to() {
    let desk = desk();
    desk.run("solve plate.mtx --rtol 1e-11 -o x.npy").assert_ends(0, "converged");
    let b = numbers(&desk.run("spmv plate.mtx --x x.npy -o -").output());
    assert!(b.len() > 100 && b.iter().all(|item| (item - 1.0).abs() < 1e-9), "{b:?}");
}

#[test]
fn the_method_the_right_side_and_the_guess_are_used() {
    let desk = desk();
    let x = numbers(&desk.run("solve drift.mtx --method bicgstab --b b.txt -o -").output());
    assert!((x[0] - 1.0).abs() + (x[1] - 2.0).abs() < 1e-9, "{x:?}");
    desk.run("solve drift.mtx --b b.txt --x0 x.txt").assert_ends(0, "converged; 0 iterations");
    desk.run("solve hollow.mtx --b b.txt --method bicgstab --preconditioner none")
        .assert_ends(0, "converged");
}

#[test]
fn a_solve_that_stops_short_reports_so_and_can_be_resumed() {
    let desk = desk();
    let solve = |more: &str| {
        let line = "solve plate.mtx --preconditioner ic0 --json -o x.npy --unconverged part.npy";
        let ended = desk.run(&format!("{line} {more}"));
        let report: serde_json::Value = serde_json::from_slice(ended.stdout.as_ref()).unwrap();
        ended.assert_ends(i32::from(report["converged"] == false), "cg with ic0");
        report
    };
    let short = solve("--maxiter 5");
    assert_eq!((&short["outcome"], &short["iterations"]), (&"maxiter".into(), &5.into()));
    assert_eq!((&short["method"], &short["preconditioner"]), (&"cg".into(), &"ic0".into()));
    assert!(!desk.path("x.npy").exists());

    let kept = std::fs::read(desk.path("part.npy")).unwrap();
    assert_eq!(solve("--rtol 0.5 --x0 part.npy")["residual"], short["residual"]);
    assert_eq!(solve("--x0 part.npy")["outcome"], "converged");
    assert!(desk.path("x.npy").exists());
    assert_eq!(std::fs::read(desk.path("part.npy")).unwrap(), kept);
    desk.run("solve plate.mtx --json -o -").assert_ends(2, "write x to a file");
}

#[test]
fn every_method_takes_every_preconditioner() {
    let desk = desk();
    for method in ["cg", "bicgstab", "gmres --restart 20", "minres"] {
        let iterations =
            ["none", "block-jacobi --block 20", "ilu0", "ic0", "ic0 --multicolor", "amg"].map(
                |inverse| {
                    let run = desk.run(&format!(
                        "solve plate.mtx --method {method} --preconditioner {inverse}"
                    ));
                    run.assert_ends(0, "converged");
                    let count = run
                        .stderr
                        .split_once("converged; ")
                        .unwrap()
                        .1
                        .split(' ')
                        .next()
                        .unwrap()
                        .to_owned();
                    count.parse::<usize>().unwrap()
                },
            );
        assert!(
            iterations[1..].iter().all(|&count| count < iterations[0]),
            "{method}: {iterations:?}"
        );
    }
    desk.run("solve saddle.mtx --method minres").assert_ends(0, "converged");
    desk.run("solve drift.mtx --preconditioner ilu0").assert_ends(0, "gmres with ilu0");
    desk.run("solve hollow.mtx --method gmres --preconditioner ilu0")
        .assert_ends(0, "gmres with ilu0, shifted by 0.001,");
}

#[test]
fn with_no_method_named_any_regular_matrix_is_solved() {
    let desk = desk();
    desk.run("solve plate.mtx").assert_ends(0, "direct with cholesky");
    for matrix in ["saddle", "skew", "hollow"] {
        desk.run(&format!("solve {matrix}.mtx")).assert_ends(0, "direct with lu");
    }
    desk.run("solve plate.mtx --preconditioner amg").assert_ends(0, "cg with amg");
}

#[test]
fn a_failure_says_why_and_writes_nothing() {
    let desk = desk();
    for (arguments, status, saying) in [
        ("plate.mtx --maxiter 2 --method cg", 1, "the limit of iterations; 2 iterations"),
        ("plate.mtx --dtype f32 --rtol 1e-12", 1, "raise --rtol"),
        ("saddle.mtx --method cg", 1, "not positive definite"),
        ("skew.mtx --method cg", 1, "not symmetric"),
        ("singular.mtx --method bicgstab", 1, "singular"),
        ("hollow.mtx --method cg", 1, "try --preconditioner none"),
        ("singular.mtx", 1, "the matrix is singular"),
        ("plate.mtx --method direct --preconditioner amg", 2, "take no --preconditioner"),
        ("wide.mtx", 1, "wide.mtx: a 1×2 matrix is not square"),
        ("plate.mtx --b b.txt", 1, "b.txt: b is 2×1, but this system needs a vector of length"),
        ("singular.mtx --method gmres", 1, "raise --restart"),
        (
            "saddle.mtx --method minres --preconditioner ilu0",
            1,
            "the preconditioner is not positive",
        ),
        ("saddle.mtx --preconditioner ic0", 1, "ic0: the pivot of row 1 is not positive"),
        ("hollow.mtx --preconditioner ilu0 --shift 0", 1, "ilu0: the pivot of row 0 is zero"),
        ("plate.mtx --multicolor", 2, "need --preconditioner ilu0 or ic0"),
        ("plate.mtx --preconditioner block-jacobi", 2, "--block"),
        ("plate.mtx --method gmres --restart 0", 2, "--restart"),
        ("plate.mtx --restart 10", 2, "--restart needs --method gmres"),
        ("plate.mtx --rtol -1", 2, "a number from 0 up"),
    ] {
        desk.run(&format!("solve {arguments} -o out.txt")).assert_ends(status, saying);
        assert!(!desk.path("out.txt").exists(), "{arguments}");
    }
}

#[test]
fn the_benchmarks_of_solves_and_factors_check_and_time_each_case() {
    for (operation, expected) in
        [("triangular", &["solve", "analysis"][..]), ("factors", &["ilu0", "ic0", "apply"])]
    {
        let report = desk().run(&format!("bench {operation} plate.mtx --json")).output();
        let report: serde_json::Value = serde_json::from_str(&report).unwrap();
        let cases: Vec<_> =
            report["results"].as_array().unwrap().iter().map(|result| &result["case"]).collect();
        assert_eq!(cases, expected);
    }
}

#[test]
fn the_benchmark_of_many_columns_times_each_width_in_each_layout() {
    let report = desk().run("bench spmm plate.mtx --columns 3,40 --json").output();
    let report: serde_json::Value = serde_json::from_str(&report).unwrap();
    let cases: Vec<_> =
        report["results"].as_array().unwrap().iter().map(|result| &result["case"]).collect();
    assert_eq!(cases, ["3, row", "40, row", "3, col", "40, col"]);
}
