//! `matmul` and its benchmark.

use crate::editing::numbers;
use crate::support::Desk;

fn desk() -> Desk {
    let market = |body| format!("%%MatrixMarket matrix coordinate real general\n{body}");
    Desk::with(&[
        ("a.mtx", &market("1 2 2\n1 1 1\n1 2 2\n")),
        ("b.mtx", &market("2 3 4\n1 2 -10\n1 3 3\n2 1 4\n2 2 5\n")),
        ("mask.mtx", &market("1 3 1\n1 3 0\n")),
    ])
}

#[test]
fn a_product_keeps_cancelled_entries_or_those_of_a_mask() {
    let product = numbers(desk().run("matmul a.mtx b.mtx -o -").output());
    assert_eq!(product, [1., 3., 3., 1., 1., 8., 1., 2., 0., 1., 3., 3.]);
    let masked = numbers(desk().run("matmul a.mtx b.mtx --mask mask.mtx -o -").output());
    assert_eq!(masked, [1., 3., 1., 1., 3., 3.]);
}

#[test]
fn edge_lists_share_their_numbering_with_the_mask() {
    let lists = [("from0.txt", "0 1\n1 2\n2 3\n"), ("from1.txt", "1 2\n2 3\n")];
    let desk = Desk::with(&[lists[0], lists[1], ("late.txt", "1 3\n"), ("early.txt", "0 2\n")]);
    let masked = |a: &str, mask: &str| {
        numbers(desk.run(&format!("matmul {a}.txt {a}.txt --mask {mask}.txt -o -")).output())
    };
    assert_eq!(masked("from0", "late"), [4., 4., 1., 2., 4., 1.]);
    assert_eq!(masked("from0", "early"), [4., 4., 1., 1., 3., 1.]);
    assert_eq!(masked("from1", "early"), [4., 4., 1., 1., 3., 0.]);
    desk.run("matmul - - -o c.mtx").assert_ends(1, "standard input can be read only once");
}

#[test]
fn shapes_that_do_not_fit_are_named() {
    desk().run("matmul b.mtx a.mtx -o c.mtx").assert_ends(1, "B needs 3 rows, but is 1×2");
    desk().run("matmul a.mtx b.mtx --mask b.mtx -o c.mtx").assert_ends(1, "the mask is 2×3");
}

#[test]
fn the_benchmark_takes_patterns_and_files_of_any_shape() {
    let table = desk().run("bench matmul uniform b.mtx --entries 2000 --device cpu").output();
    assert_eq!(table.matches("bytes a term").count(), 2, "{table}");
}
