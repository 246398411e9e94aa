//! Matrix Market as it is found in the wild, and what is refused.

use spargo::{Base, Csr, Dtype, I64};
use spargo_io::{ErrorKind, Reader};

use crate::support::*;

/// A file from the banner's last words and its lines, which `/` parts.
fn file(brief: &str) -> String {
    format!("%%MatrixMarket {}\n", brief.replace(" / ", "\n"))
}

#[test]
fn every_saving_reads_alike() {
    let plain = format!("{GENERAL}% née\n2 3 3\n1 1 1.5\n% between\n2 2 -3\n1 3 2\n");
    let respelt = [
        plain.replace(' ', "\t"),
        plain.to_uppercase(),
        plain.replacen("%%", "  %", 1),
        format!("% a licence\n{plain}"),
        plain.replace("real general", "double unsymmetric"),
        plain.replace("1.5", "+.15D+01").replace("\n2 2", "\n+02  2"),
    ];
    let latin1 = plain.chars().map(|c| c as u8).collect();
    for bytes in savings(&plain).into_iter().chain(respelt.map(String::into_bytes)).chain([latin1])
    {
        assert_eq!(shown(&bytes), "[1.5 _ 2; _ -3 _]", "{:?}", String::from_utf8_lossy(&bytes));
    }
}

#[test]
fn every_kind_of_file_gives_its_matrix() {
    for (brief, expected) in [
        ("matrix coordinate real symmetric / 2 2 2 / 1 1 4 / 2 1 -1", "[4 -1; -1 _]"),
        ("matrix coordinate real symmetric / 3 3 2 / 1 2 5 / 3 1 6", "[_ 5 6; 5 _ _; 6 _ _]"),
        ("matrix coordinate real hermitian / 2 2 2 / 1 2 3 / 1 2 4", "[_ 7; 7 _]"),
        ("matrix coordinate complex hermitian / 2 2 1 / 2 1 1 2", "[_ 1-2i; 1+2i _]"),
        ("matrix coordinate integer skew-symmetric / 2 2 2 / 2 1 2 / 1 1 0", "[0 -2; 2 _]"),
        ("matrix coordinate pattern symmetric / 2 2 1 / 2 1", "[_ 1; 1 _]"),
        ("matrix coordinate real general / 2 2 4 / 2 1 1 / 1 2 2 / 2 1 4 / 1 1 0", "[0 2; 5 _]"),
        ("matrix coordinate unsigned-integer general / 1 2 2 / 1 1 2.7 / 1 2 1.5D+02", "[2.7 150]"),
        (
            "matrix coordinate real general / 1 3 3 / 1 1 -Inf / 1 2 nan / 1 3 1e-999",
            "[-inf NaN 0]",
        ),
        ("matrix coordinate real general / 0 3 0", "[]"),
        ("matrix array real general / 2 2 / 1 / 0 / 3 / 4", "[1 3; _ 4]"),
        ("matrix array real general / 2 0", "[; ]"),
        ("matrix array real symmetric / 2 2 / 1 / 2 / 3", "[1 2; 2 3]"),
        ("matrix array real skew-symmetric / 3 3 / 1 / 2 / 3", "[_ -1 -2; 1 _ -3; 2 3 _]"),
        ("matrix array complex hermitian / 2 2 / 1 0 / 2 3 / 4 0", "[1 2-3i; 2+3i 4]"),
        ("vector array real general / 2 / 7 / 8", "[7; 8]"),
        ("vector coordinate real general / 3 2 / 3 1 / 3 1", "[_; _; 2]"),
    ] {
        assert_eq!(shown(file(brief)), expected, "{brief}");
    }
}

#[test]
fn faults_name_their_line_and_cause() {
    for (brief, line, cause) in [
        ("real general / 2 2 3 / 1 1 1 / 2 2 1", 4, "2 of the 3 entries declared, with 1 missing"),
        ("real general / 2 2 1 / 1 1 1 / 7 / 8", 4, "right-hand side"),
        ("real general / 2 2 1 / 1 1 1 / % rhs / 0.5 / 8", 5, "right-hand side"),
        ("real general / 2 2 1 / 1 1 1 / % no / 2 2 1", 5, "more entries than the 1 declared"),
        ("real general / 2 2 1 / 1 1 1,5", 3, "\"1,5\" is not a number; write a decimal point"),
        ("real general / 2 2 1 / 1 1 1.5x", 3, "\"1.5x\" is not a number"),
        ("real general / 2 2 1 / 1 1 -+1", 3, "is not a number"),
        ("real general / 2 2 1 / 1 1 1e", 3, "\"1e\" is not a number"),
        ("real general / 2 2 1 / 1 1 \x1b[2J", 3, "\"\\u{1b}[2J\" is not a number"),
        ("real general / 2 2 1 / 1 1 1e999", 3, "too large for double precision"),
        ("real general / 2 2 1 / 1.7 1 1", 3, "\"1.7\" is not a whole number"),
        ("real general / 2 2 1 / 1 -1 1", 3, "\"-1\" is not a whole number"),
        ("real general / 2 2 1 / 18446744073709551617 1 1", 3, "too large for 64 bits"),
        ("real general / 2 2 1 / 1 3 1", 3, "column 3 is out of range for 2 columns"),
        ("real general / 2 2 1 / 0 1 1", 3, "`index_base` 0"),
        ("real general / 2 2 1 / 1 1", 3, "too few tokens"),
        ("real general / 2 2 1 / 1 1 1 1", 3, "too many tokens"),
        ("pattern general / 2 2 1 / 1 1 5", 3, "an entry is `row column`"),
        ("real symmetric / 2 2 2 / 1 2 1 /  / 2 1 1", 5, "(2, 1) mirrors (1, 2) on line 3"),
        ("real symmetric / 2 3 0", 2, "a 2×3 matrix cannot be symmetric"),
        ("real skew-symmetric / 2 2 1 / 1 1 5", 3, "zeros on its diagonal"),
        ("real general / % / 2 2", 3, "should be `rows columns entries`"),
        ("real general / % only this", 2, "ends before its size line"),
        ("rational general / 1 1 0", 1, "field is \"rational\"; use one of real,"),
        ("real / 1 1 0", 1, "names no symmetry"),
    ] {
        let error = refusal(file(&format!("matrix coordinate {brief}")));
        assert_says(&error, cause);
        assert_eq!(error.line(), Some(line), "{error}");
    }
}

#[test]
fn lines_are_counted_across_chunks_whatever_ends_them() {
    let mut random = fastrand::Rng::with_seed(1);
    for ending in ["\n", "\r\n", "\r"] {
        // Each indent moves the chunks' ends by a byte, so one falls within a CRLF.
        for indent in 0..8 {
            let mut lines = vec![" ".repeat(indent) + GENERAL.trim(), "9 9 99999".into()];
            lines.extend(
                (0..60_000).map(|_| if random.u8(..) < 9 { "% ---" } else { "1 1 1" }.into()),
            );
            let at = random.usize(50_000..lines.len());
            lines[at] = "1 1 x".into();
            assert_eq!(refusal(lines.join(ending)).line(), Some(at as u64 + 1));

            lines[at] = "1 1 1".into();
            lines[1] =
                format!("9 9 {}", lines[..at].iter().filter(|line| *line == "1 1 1").count());
            assert_eq!(refusal(lines.join(ending)).line(), Some(at as u64 + 1));
        }
    }
}

#[test]
fn indices_may_count_from_zero_on_request() {
    let reader = Reader::new().index_base(Base::Zero);
    assert_eq!(shown_by(&reader, format!("{GENERAL}2 2 1\n0 1 5\n")), "[_ 5; _ _]");
    assert_says(
        &reader.load_from(format!("{GENERAL}2 2 1\n2 1 5\n").as_bytes()).unwrap_err(),
        "row 2",
    );
}

#[test]
fn a_type_that_would_lose_data_is_refused() {
    let (complex, huge) =
        (file("matrix array complex general / 1 1 / 1 2"), format!("{GENERAL}1 1 1\n1 1 1e300\n"));
    let load = |reader: Reader, text: &str| reader.load_from(text.as_bytes());
    let wide = load(
        Reader::new().max_dimension(1 << 40),
        &format!("{GENERAL}1 5000000000 1\n1 4999999999 7\n"),
    );
    let errors = [
        load(Reader::new().dtype(Dtype::F64), &complex).unwrap_err(),
        load(Reader::new(), &complex).unwrap().into_vector::<f64>().unwrap_err(),
        load(Reader::new().dtype(Dtype::F32), &huge).unwrap_err(),
        load(Reader::new(), &huge).unwrap().into_vector::<f32>().unwrap_err(),
        wide.unwrap().into_csr::<f64, spargo::I64I32>().unwrap_err(),
    ];
    assert!(errors.iter().all(|error| error.kind() == ErrorKind::Type), "{errors:?}");
    assert_eq!(errors[2].line(), Some(3));
}

#[test]
fn indices_widen_when_they_must() {
    let text = format!("{GENERAL}2 5000000000 2\n2 1 3\n1 5000000000 7\n");
    let contents = Reader::new().max_dimension(1 << 40).load_from(text.as_bytes()).unwrap();
    assert_eq!((contents.shape(), contents.nnz_bound()), ((2, 5_000_000_000), 2));
    let a: Csr<f32, I64> = contents.into_csr().unwrap();
    assert_eq!(entries(&a), [(0, 4_999_999_999, 7.0.into()), (1, 0, 3.0.into())]);
}

#[test]
fn other_files_are_named_for_what_they_are() {
    for (bytes, cause) in [
        (
            &b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 12\n"[..],
            "git lfs pull",
        ),
        (b"\n<!DOCTYPE html>\n", "a web page"),
        (b"\xfd7zXZ\0\0", "xz"),
        (b"\x80\x04\x95", "pickle"),
        (b"\x7fELF\x02\x01\x01\0", "binary data"),
        (b"", "empty"),
        (b"2 2 2\n1 1 0.5\n2 2 0.5\n", "has no banner"),
    ] {
        assert_says(&refusal(bytes), cause);
    }
}

#[test]
fn only_a_real_hermitian_diagonal_may_have_a_spare_number() {
    let load = |symmetry: &str, entry: &str| {
        let text = format!("%%MatrixMarket matrix coordinate real {symmetry}\n2 2 1\n{entry}\n");
        spargo_io::Reader::new().load_from(std::io::Cursor::new(text))
    };
    let contents = load("hermitian", "2 2 3 1").unwrap();
    assert!(contents.notes()[0].contains("imaginary part"));
    let a: spargo::Csr<f64> = contents.into_csr().unwrap();
    assert_eq!(a.values().to_vec().unwrap(), [3.0]);
    for (symmetry, entry) in [
        ("hermitian", "2 1 3 1"),
        ("hermitian", "2 2 3 1 1"),
        ("hermitian", "2 2 3 x"),
        ("symmetric", "2 2 3 1"),
    ] {
        assert!(
            load(symmetry, entry).unwrap_err().to_string().contains("too many tokens"),
            "{entry}"
        );
    }
}
