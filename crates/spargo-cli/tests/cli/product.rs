//! `spmv` and `generate`.

use crate::support::{Desk, PLATE};

const FILES: &[(&str, &str)] = &[
    ("plate.mtx", PLATE),
    ("real.mtx", "%%MatrixMarket matrix array real general\n2 3\n1\n4\n2\n5\n3\n6\n"),
    (
        "complex.mtx",
        "%%MatrixMarket matrix coordinate complex general\n2 3 4\n1 1 1 2\n1 3 0 3\n2 2 4 0\n2 3 5 -1\n",
    ),
    ("i.mtx", "%%MatrixMarket matrix array complex general\n2 1\n1 0\n0 1\n"),
    ("two.txt", "10\n20\n"),
];

#[test]
fn the_product_follows_its_options() {
    let desk = Desk::with(FILES);
    for (options, expected) in [
        ("real.mtx", "6, 15"),
        ("real.mtx --alpha -2 --y two.txt --beta .5 --dtype f32 --threads 3", "-7, -20"),
        ("real.mtx --op t --x two.txt --device cpu", "90, 120, 150"),
        ("real.mtx --op t --x i.mtx", "1 4, 2 5, 3 6"),
        ("real.mtx --alpha (1-1j)", "6 -6, 15 -15"),
        ("complex.mtx --op c --x i.mtx", "1 -2, 0 4, -1 2"),
        ("complex.mtx --op t --x i.mtx --dtype c64", "1 2, 0 4, 1 8"),
    ] {
        let output = desk.run(&format!("spmv {options} -o -")).output();
        assert_eq!(output.lines().skip(2).collect::<Vec<_>>().join(", "), expected, "{options}");
    }
}

#[test]
fn with_no_output_it_prints_a_summary_and_a_small_job_stays_on_the_cpu() {
    let outcome = Desk::with(FILES).run("spmv plate.mtx");
    outcome.assert_ends(0, "spmv on cpu: 400×400, 1,920 entries, f64");
    // 4 corners give 2, and 72 other nodes on the edge give 1.
    assert_eq!(outcome.stdout, "y = [2, 1, 1, 1, 1, 1, … 394 more]\n‖y‖₂ = 9.380832\n");
}

#[test]
fn operands_that_do_not_fit_are_refused() {
    let desk = Desk::with(FILES);
    for (options, cause) in [
        ("real.mtx --x two.txt", "two.txt: x is 2×1, but this product needs a vector of length 3"),
        ("complex.mtx --dtype f64", "complex.mtx: the values are complex"),
        ("real.mtx --op t --x i.mtx --dtype f32", "i.mtx: the values are complex"),
        ("real.mtx --alpha 2i --dtype f64", "--alpha is complex"),
        ("real.mtx --alpha 1e99 --dtype f32", "--alpha is too large for f32"),
        ("real.mtx --device cuda:999", "error: "),
        ("absent.mtx", "absent.mtx: "),
    ] {
        desk.run(&format!("spmv {options} -o y.mtx")).assert_ends(1, cause);
        assert!(!desk.path("y.mtx").exists());
    }
}

#[test]
fn a_generated_matrix_gives_one_product_in_every_format() {
    let desk = Desk::with(&[]);
    let products = ["a.mtx", "a.mtx.gz", "a.npz"].map(|name| {
        desk.run(&format!("generate stencil7 --entries 6.4k -o {name}"))
            .assert_ends(0, "1000×1000, 6,400 entries");
        desk.run(&format!("spmv {name} -o x.npy")).output();
        desk.run(&format!("spmv {name} --x x.npy -o -")).output()
    });
    assert_eq!(products[0].lines().count(), 1002);
    assert!(products.iter().all(|product| *product == products[0]));
}

#[test]
fn a_wider_vector_is_not_rounded_to_the_matrix_s_type() {
    let desk =
        Desk::with(&[("one.txt", "0 0 1\n"), ("y.txt", "100000000.5\n"), ("b.txt", "1e-60\n")]);
    desk.run("convert one.txt --dtype f32 -o one.npz").assert_ends(0, "");
    for (line, expected) in
        [("spmv one.npz --y y.txt --beta 1", 100_000_001.5), ("solve one.npz --b b.txt", 1e-60)]
    {
        let output = desk.run(&format!("{line} -o -")).output();
        let found: f64 = output.lines().last().unwrap().parse().unwrap();
        assert!((found / expected - 1.0).abs() < 1e-15, "{line}: {found}");
    }
}
