//! Compressed files and bundles.

use spargo_io::{ErrorKind, Reader};

use crate::support::*;

fn holding(value: i32) -> String {
    format!("{GENERAL}1 1 1\n1 1 {value}\n")
}

#[test]
fn layers_are_known_by_their_content() {
    let text = holding(7);
    for (bytes, layers) in [
        (gzip(&text), "gzip"),
        ([gzip(&text[..50]), gzip(&text[50..])].concat(), "gzip"),
        (gzip(gzip(&text)), "gzip, gzip"),
        (bzip2(&text), "bzip2"),
        ([bzip2(&text[..50]), bzip2(&text[50..]), vec![0; 70_000]].concat(), "bzip2"),
        ([gzip(tar(&[("a.mtx", &text)])), vec![0; 10_240]].concat(), "tar, gzip"),
        (tar(&[("notes", b"b".to_vec()), ("b.mtx.bz2", bzip2(&text))]), "bzip2, tar"),
        (gzip(tar(&[("a.mtx.gz", gzip(&text))])), "gzip, tar, gzip"),
        (zip(&[("readme.html", "<html>"), ("a.mtx", &text), ("__MACOSX/._a.mtx", "\0")]), "zip"),
    ] {
        assert_eq!(shown(&bytes), "[7]");
        let contents = Reader::new().load_from(&bytes[..]).unwrap();
        assert_eq!(contents.format(), format!("Matrix Market (coordinate real general), {layers}"));
    }
}

#[test]
fn a_bundle_gives_the_matrix_that_it_is_named_for() {
    let mut members = [
        ("pot/pot_b.mtx", holding(1)),
        ("pot/pot_x.mtx", "broken".into()),
        ("pot/pot.mtx", holding(3)),
        ("pot/pot_name.txt", "a\nb\n".into()),
    ];
    for _ in 0..members.len() {
        members.rotate_left(1);
        assert_eq!(shown(gzip(tar(&members))), "[3]");
    }
}

#[test]
fn an_edge_list_is_found_among_its_papers() {
    let out = "% asym positive\n1 1 7 1000000000\n";
    let konect =
        [("g/README.g", "1 1"), ("g/meta.g", "code: g"), ("g/out.g", out), ("g/ent.g", "")];
    assert_eq!(shown(bzip2(tar(&konect))), "[7]");
    assert_eq!(shown(zip(&[("README.md", "1 1"), ("edges.csv", "1,1,7"), ("LICENSE", "")])), "[7]");
    assert_says(&refusal(zip(&[("in.txt", "1 1"), ("out.txt", "1 1")])), "holds both");
    assert_says(&refusal([gzip(holding(7)), b"\0\0more text here".into()].concat()), "damaged");
}

#[test]
fn a_bundle_s_faults_name_the_member() {
    assert_says(
        &refusal(tar(&[("a.mtx", holding(1)), ("b.mtx", holding(2))])),
        "both \"a.mtx\" and \"b.mtx\"",
    );
    assert_says(
        &refusal(tar(&[("a/a.mtx", format!("{GENERAL}1 1 1\n1 1 x\n"))])),
        "member \"a/a.mtx\", line 3:",
    );
    assert_says(&refusal(zip(&[("[Content_Types].xml", "")])), "save it as CSV");
    assert_says(
        &refusal((0..9).fold(holding(1).into_bytes(), |bytes, _| gzip(bytes))),
        "limit of 4 layers",
    );
}

#[test]
fn damage_anywhere_is_noticed() {
    for whole in [gzip(holding(7)), gzip(tar(&[("a/a.mtx", holding(7))])), zip(&npz_members("csr"))]
    {
        let expected = shown(&whole);
        for at in 4..whole.len() {
            assert_eq!(refusal(&whole[..at]).kind(), ErrorKind::Invalid, "cut at {at}");
            let mut flipped = whole.clone();
            flipped[at] ^= 4;
            // Some bytes, such as a time stamp's, carry nothing of the matrix.
            assert!(
                Reader::new().load_from(&flipped[..]).is_err() || shown(&flipped) == expected,
                "flipped at {at}"
            );
        }
    }
}
