//! `--block`, and what `info` says of blocks.

use serde_json::{Value, json};

use crate::editing::numbers;
use crate::support::Desk;

/// [3 4 0; 0 0 4.5]
const A: &str = "%%MatrixMarket matrix coordinate real general\n2 3 3\n1 1 3\n1 2 4\n2 3 4.5\n";

#[test]
fn matrix_market_gets_the_zeros_but_not_the_padding() {
    for layout in ["row", "col"] {
        let text = Desk::with(&[("a", A)])
            .run(&format!("convert a --block 2x2 --layout {layout} -o -"))
            .output();
        let entries = [
            [2., 3., 6.],
            [1., 1., 3.],
            [1., 2., 4.],
            [1., 3., 0.],
            [2., 1., 0.],
            [2., 2., 0.],
            [2., 3., 4.5],
        ];
        assert_eq!(numbers(text), entries.concat());
    }
}

#[test]
fn npz_keeps_the_true_shape_and_warns_of_what_scipy_sees() {
    let desk = Desk::with(&[("a", A)]);
    desk.run("convert a --block 2x2 --layout col -o a.npz").assert_ends(0, "padded to 2×4");
    let entries = [[2., 3., 3.], [1., 1., 3.], [1., 2., 4.], [2., 3., 4.5]];
    assert_eq!(numbers(desk.run("prune a.npz --threshold 0 -o -").output()), entries.concat());
    assert!(!desk.run("convert a --block 1x3 -o a.npz").stderr.contains("warning"));
}

#[test]
fn a_poor_block_is_warned_of_and_a_meaningless_one_refused() {
    let desk = Desk::with(&[("a", A)]);
    desk.run("convert a --block 4x3 -o -")
        .assert_ends(0, "warning: 75.0% of the 4×3 blocks' values are zeros");
    desk.run("convert a --block 100000x100000 -o -").assert_ends(1, "needs 10000000000 values");
    for block in ["0x3", "3", "3x", "2x2x2"] {
        desk.run(&format!("convert a --block {block} -o -")).assert_ends(2, "as in 3x3");
    }
    desk.run("convert a --layout col -o -").assert_ends(2, "--block");
}

#[test]
fn pruning_judges_blocks_by_their_norms() {
    for rule in ["--threshold 4.5", "--percent 50"] {
        let text =
            Desk::with(&[("a", A)]).run(&format!("prune a --block 2x2 {rule} -o -")).output();
        assert_eq!(numbers(text), [2., 3., 2., 1., 1., 3., 1., 2., 4.]);
    }
}

#[test]
fn info_suggests_the_smallest_blocks() {
    let desk = Desk::with(&[]);
    desk.run("generate fem3 --entries 20000 -o a.npz").output();
    let info: Value = serde_json::from_str(&desk.run("info a.npz --json").output()).unwrap();
    let [rows, entries] = ["rows", "entries"].map(|name| info[name].as_u64().unwrap());
    let bytes = entries / 9 * 76 + (rows / 3 + 1) * 4;
    assert_eq!(
        info["best_block"],
        json!({"rows": 3, "columns": 3, "memory_bytes": bytes, "fill": 1.0})
    );
    assert!(desk.run("info a.npz").output().contains("as 3×3, 100% full"));
}

#[test]
fn each_benchmark_checks_itself_and_reports() {
    for (operation, case) in [
        ("to-bsr", "CSR → 2×5"),
        ("to-csr", "2×5 → CSR"),
        ("reblock", "3×3 → 2×5"),
        ("bsr-spmv", "2×5"),
    ] {
        let text = Desk::with(&[])
            .run(&format!("bench {operation} rmat --block 4x4,2x5 --entries 3000 --json"))
            .output();
        assert_eq!(serde_json::from_str::<Value>(&text).unwrap()["results"][1]["case"], case);
    }
}
