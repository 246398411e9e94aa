//! `add`, `prune`, `convert` and `bench`.

use crate::support::{Desk, PLATE};

fn market(field: &str, body: &str) -> String {
    format!("%%MatrixMarket matrix coordinate {field} general\n{body}")
}

fn desk() -> Desk {
    Desk::with(&[
        ("a.mtx", &market("real", "2 3 3\n1 1 -3\n1 3 0.5\n2 2 2\n")),
        ("b.mtx", &market("real", "2 3 2\n1 3 0.25\n2 1 7\n")),
        ("plate.mtx", PLATE),
    ])
}

/// The numbers of a Matrix Market file, size line included.
pub fn numbers(text: String) -> Vec<f64> {
    text.lines()
        .filter(|line| !line.starts_with('%'))
        .flat_map(str::split_whitespace)
        .map(|word| word.parse().unwrap())
        .collect()
}

#[test]
fn a_sum_keeps_cancelled_entries() {
    let sum = numbers(desk().run("add a.mtx b.mtx --beta -2 -o -").output());
    assert_eq!(sum, [2., 3., 4., 1., 1., -3., 1., 3., 0., 2., 1., -14., 2., 2., 2.]);
}

#[test]
fn a_complex_factor_makes_a_sum_complex() {
    assert!(desk().run("add a.mtx b.mtx --alpha 2i -o -").output().contains("complex"));
}

#[test]
fn a_failed_sum_leaves_its_output_alone() {
    let desk = desk();
    desk.run("add plate.mtx a.mtx -o plate.mtx").assert_ends(1, "but B is 2×3");
    assert_eq!(std::fs::read_to_string(desk.path("plate.mtx")).unwrap(), PLATE);
}

#[test]
fn pruning_takes_a_threshold_or_a_percentage() {
    let desk = desk();
    assert_eq!(
        numbers(desk.run("prune a.mtx --threshold 0.5 -o -").output()),
        [2., 3., 2., 1., 1., -3., 2., 2., 2.]
    );
    assert_eq!(
        numbers(desk.run("prune a.mtx --percent 70 -o -").output()),
        [2., 3., 1., 1., 1., -3.]
    );
    desk.run("prune a.mtx --threshold 1e39 --dtype f32 -o -").assert_ends(1, "too large for f32");
    desk.run("prune a.mtx -o -").assert_ends(2, "--threshold");
    desk.run("prune a.mtx --threshold 1 --percent 5 -o -").assert_ends(2, "cannot be used with");
    desk.run("prune a.mtx --percent 101 -o -").assert_ends(2, "from 0 to 100");
    desk.run("prune a.mtx --threshold nan -o -").assert_ends(2, "not negative");
}

#[test]
fn a_conversion_transposes_and_changes_format() {
    let desk = desk();
    desk.run("convert b.mtx --transpose -o b.npz").assert_ends(0, "convert on cpu");
    assert_eq!(
        numbers(desk.run("convert b.npz -o -").output()),
        [3., 2., 2., 1., 2., 7., 3., 1., 0.25]
    );
}

#[test]
fn each_benchmark_checks_itself_and_reports() {
    let desk = desk();
    for (operation, lines) in
        [("spmv", 8), ("spmv-transposed", 4), ("add", 4), ("prune", 2), ("transpose", 4)]
    {
        let text =
            desk.run(&format!("bench {operation} rmat plate.mtx --entries 3000 --json")).output();
        let report: serde_json::Value = serde_json::from_str(&text).unwrap();
        let results = report["results"].as_array().unwrap();
        assert_eq!((results.len(), &results[lines - 1]["matrix"]), (lines, &"plate".into()));
        assert!(results.iter().all(|result| result["entries"].as_u64() > Some(2000)
            && result["seconds"].as_f64() > Some(0.0)));
    }
}

#[test]
fn a_benchmark_takes_the_reading_options_and_any_values() {
    let desk = Desk::with(&[("a.mtx", &market("real", "2 2 2\n0 0 nan\n1 1 inf\n"))]);
    desk.run("bench prune a.mtx").assert_ends(1, "--index-base 0");
    assert!(desk.run("bench prune a.mtx --index-base 0").output().contains("threshold"));
}
