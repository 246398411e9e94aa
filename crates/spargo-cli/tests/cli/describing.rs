//! `info`, `spy` and `devices`.

use std::fs::File;
use std::io::BufReader;

use serde_json::{Value, json};

use crate::support::{Desk, PLATE};

fn info(text: &str) -> Value {
    serde_json::from_str(&Desk::with(&[("a", text)]).run("info a --json").output()).unwrap()
}

#[test]
fn info_describes_the_example() {
    let expected = json!({
        "file": "a",
        "format": "Matrix Market (coordinate real symmetric)",
        "rows": 400, "columns": 400, "entries": 1920, "stored_zeros": 0, "not_finite": 0,
        "value_range": {"min": -1.0, "max": 4.0}, "zero_diagonals": 0,
        "dtype": "f64",
        "index_bits": {"offsets": 32, "columns": 32},
        "memory_bytes": 1920 * 12 + 401 * 4,
        "best_block": null,
        "symmetry": "symmetric",
        "bandwidth": {"lower": 20, "upper": 20},
        "empty_rows": 0,
        "row_lengths": {
            "min": 3, "median": 5, "mean": 4.8, "max": 5,
            "histogram": [{"min": 3, "max": 3, "rows": 4}, {"min": 4, "max": 5, "rows": 396}],
        },
    });
    assert_eq!(info(PLATE), expected);
    let text = Desk::with(&[("a", PLATE)]).run("info a").output();
    assert!(text.contains("shape        400 × 400\nentries      1,920\n"), "{text}");
}

#[test]
fn symmetry_is_measured_and_not_taken_from_the_banner() {
    for (entries, symmetry) in [
        ("2 2 2\n1 2 1 2\n2 1 1 2", "symmetric"),
        ("2 2 2\n1 2 1 2\n2 1 1 -2", "hermitian"),
        ("2 2 2\n1 2 1 2\n2 1 -1 -2", "skew-symmetric"),
        ("2 2 3\n1 2 1 0\n2 1 -1 0\n1 1 5 0", "structural"),
        ("2 2 1\n1 2 0 0", "symmetric"),
        ("2 2 1\n1 2 1 0", "none"),
        ("0 3 0", "none"),
    ] {
        let facts = info(&format!("%%MatrixMarket matrix coordinate complex general\n{entries}"));
        assert_eq!(facts["symmetry"], symmetry, "{entries}");
    }
}

#[test]
fn what_was_assumed_is_told() {
    Desk::with(&[("g.csv", "from,to\n1,2\n")])
        .run("info g.csv")
        .assert_ends(0, "nodes count from 1, since node 0 is not used (--index-base 0 overrides");
}

#[test]
fn spy_puts_each_entry_in_its_place() {
    let desk =
        Desk::with(&[("a", "%%MatrixMarket matrix coordinate pattern general\n2 4 2\n1 4\n2 1\n")]);
    let picture = desk.run("spy a --size 8").output();
    assert!(
        picture.starts_with("┌────────┐\n│      ██│\n│██      │\n└────────┘\n2×4"),
        "{picture}"
    );

    desk.run("spy a --size 8 -o a.png").output();
    let mut png = png::Decoder::new(BufReader::new(File::open(desk.path("a.png")).unwrap()))
        .read_info()
        .unwrap();
    let mut pixels = [0; 10 * 6];
    assert_eq!(png.next_frame(&mut pixels).unwrap().width, 10);
    let inked = |y: usize| (1..9).filter(|x| pixels[10 * y + x] > 0).collect::<Vec<_>>();
    assert_eq!([1, 2, 3, 4].map(inked), [[7, 8], [7, 8], [1, 2], [1, 2]]);
}

#[test]
fn spy_draws_any_shape_within_its_frame() {
    for sizes in ["0 0 0", "0 9 0", "1 100000 1\n1 7", "100000 1 1\n7 1", "65 63 1\n65 63"] {
        let desk = Desk::with(&[(
            "a",
            &format!("%%MatrixMarket matrix coordinate pattern general\n{sizes}\n"),
        )]);
        let picture = desk.run("spy a --size 64").output();
        assert!(
            picture.lines().count() <= 32 + 3
                && picture.lines().next().unwrap().chars().count() <= 64 + 2,
            "{picture}"
        );
        assert_eq!(picture.contains('█'), !sizes.ends_with('0'), "{picture}");
    }
}

#[test]
fn devices_lists_the_cpu_and_is_frank_about_amd() {
    let text = Desk::with(&[]).run("devices --threads 3").output();
    for words in [
        "3 threads",
        "NVIDIA",
        "never run on AMD hardware",
        "SPARGO_REQUIRE=gpu cargo test --workspace",
    ] {
        assert!(text.contains(words), "{text}");
    }
}
