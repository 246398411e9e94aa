//! What `convert` keeps of a file, and what `info` says of its values.

use crate::support::Desk;

const SYMMETRIC: &str = "%%MatrixMarket matrix coordinate real symmetric\n3 3 2\n2 2 4\n3 2 -0.5\n";
const HERMITIAN: &str = "%%MatrixMarket matrix coordinate complex hermitian\n2 2 1\n2 1 3 4\n";

#[test]
fn a_symmetric_file_stays_symmetric() {
    let desk = Desk::with(&[("s", SYMMETRIC), ("h", HERMITIAN)]);
    assert_eq!(desk.run("convert s -o -").output(), SYMMETRIC);
    assert_eq!(desk.run("convert h --transpose -o -").output(), HERMITIAN.replace("3 4", "3 -4"));
    let whole = desk.run("convert s --general -o -").output();
    assert!(whole.ends_with("general\n3 3 3\n2 2 4\n2 3 -0.5\n3 2 -0.5\n"), "{whole}");
    desk.run("convert s -o s.npz").assert_ends(0, "");
    assert_eq!(desk.run("convert s.npz -o -").output(), whole);
}

#[test]
fn an_edge_list_reads_back_with_nothing_assumed() {
    let general = |body: &str| format!("%%MatrixMarket matrix coordinate real general\n{body}");
    let (wide, sizes) = (general("2 9 1\n2 3 1e-7\n"), general("3 3 2\n1 3 1\n3 3 1\n"));
    for text in [SYMMETRIC, &wide, &sizes, &general("4 2 0\n"), &general("0 0 0\n")] {
        for name in ["edges.txt", "edges.csv"] {
            let desk = Desk::with(&[("a", text)]);
            desk.run(&format!("convert a -o {name}")).assert_ends(0, "");
            let back = desk.run(&format!("convert {name} -o -"));
            assert!(!back.stderr.contains("note"), "{}", back.stderr);
            assert_eq!(back.output(), text);
        }
    }
    let desk = Desk::with(&[("s", SYMMETRIC), ("h", HERMITIAN)]);
    desk.run("convert s -o s.csv").assert_ends(0, "");
    let text = std::fs::read_to_string(desk.path("s.csv")).unwrap();
    assert!(text.ends_with("\nsource,target,weight\n1,1,4\n2,1,-0.5\n"), "{text}");
    desk.run("convert h -o h.txt").assert_ends(1, "real weights");
}

#[test]
fn info_gives_the_range_of_values_and_the_zeros_on_the_diagonal() {
    let odd = "%%MatrixMarket matrix coordinate real general\n2 3 4\n1 1 0\n1 2 nan\n1 3 inf\n2 2 1234567.8\n";
    for (text, saying) in [
        (SYMMETRIC, "values       from -0.5 to 4\ndiagonal     zero at 2 of 3 places\n"),
        (HERMITIAN, "values       magnitudes from 5 to 5\n"),
        (odd, "values       from 0 to 1.23457e6\ndiagonal     zero at 1 of 2 places\n"),
    ] {
        let found = Desk::with(&[("a", text)]).run("info a").output();
        assert!(found.contains(saying), "{found}");
    }
}
