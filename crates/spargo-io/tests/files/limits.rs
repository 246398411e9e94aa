//! Input past a limit is refused early, by a message that names the limit.

use std::io::{self, Read};

use spargo_io::{Error, ErrorKind, Reader};

use crate::support::*;

/// `start`, and then `unit` without end.
fn endless(start: Vec<u8>, unit: Vec<u8>) -> impl Read + Send {
    struct Cycle(io::Cursor<Vec<u8>>);

    impl Read for Cycle {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            self.0.set_position(self.0.position() % self.0.get_ref().len() as u64);
            self.0.read(buffer)
        }
    }
    io::Cursor::new(start).chain(Cycle(io::Cursor::new(unit)))
}

#[track_caller]
fn assert_past(error: Error, option: &str) {
    assert_says(&error, option);
    assert_eq!(error.kind(), ErrorKind::Limit, "{error}");
}

#[test]
fn a_header_s_claim_is_checked_before_anything_is_allocated() {
    assert_past(refusal(format!("{GENERAL}1000000000000 1 1\n1 1 1\n")), "`max_dimension`");
    assert_past(refusal(format!("{GENERAL}1 1 1000000000000\n1 1 1\n")), "`max_entries`");
    assert_past(
        refusal("%%MatrixMarket matrix array real general\n1000000 1000000\n1\n"),
        "`max_entries`",
    );
    assert_past(refusal("0 1\n1000000000000 1\n"), "line 2: ");
    assert_past(refusal(npy("<f8", "1000000, 1000000", &[1.0])), "`max_entries`");
    let mut members = npz_members("csr");
    members[2].1 = npy("<f8", "1000000000000,", &[1.0]);
    assert_past(refusal(zip(&members)), "`max_entries`");
}

#[test]
#[cfg(target_os = "linux")]
fn a_raised_limit_does_not_raise_the_memory() {
    let text = format!("{GENERAL}1 1 1000000000000000\n1 1 1\n");
    let error = Reader::new().max_entries(usize::MAX).load_from(text.as_bytes()).unwrap_err();
    assert_says(&error, "past the memory limit of");
    assert_eq!(error.kind(), ErrorKind::OutOfMemory);
}

#[test]
fn limits_are_exact_and_can_be_changed() {
    let comment = |len| format!("{GENERAL}1 1 0\n{}\r\n", "%".repeat(len));
    assert_eq!(shown(comment(1 << 20)), "[_]");
    assert_past(refusal(comment((1 << 20) + 1)), "line 3: ");
    assert_eq!(shown_by(&Reader::new().max_line(2 << 20), comment(2 << 20)), "[_]");

    let edges = "0 1\n1 2\n".as_bytes();
    assert_eq!(
        Reader::new().max_entries(2).max_dimension(3).load_from(edges).unwrap().shape(),
        (3, 3)
    );
    assert_past(Reader::new().max_entries(1).load_from(edges).unwrap_err(), "limit of 1;");
    assert_past(Reader::new().max_dimension(2).load_from(edges).unwrap_err(), "limit of 2;");
}

#[test]
fn endless_input_ends() {
    let refused =
        |start: Vec<u8>, unit: Vec<u8>| Reader::new().load_from(endless(start, unit)).unwrap_err();
    let head = || format!("{GENERAL}1 1 5\n").into_bytes();
    assert_past(refused(head(), vec![b'7'; 4096]), "`max_line`");
    assert_says(&refused(head(), b"1 1 1\n".repeat(4096)), "line 8: there are more entries");
    assert_says(&refused(head(), b"%\n".repeat(4096)), "comments are past the limit");
    assert_says(&refused(Vec::new(), b"\n".repeat(4096)), "comments are past the limit");

    assert_says(&refused(gzip(head()), vec![0; 4096]), "damaged");

    let spaced = gzip([vec![b' '; 500_000], vec![b'\n']].concat());
    assert_past(refused(gzip(head()), spaced), "`max_expansion`");
    let mut header = tar::Header::new_gnu();
    header.set_path(".padding").unwrap();
    header.set_size(1 << 50);
    header.set_cksum();
    assert_past(refused(gzip(header.as_bytes()), gzip(vec![0; 1 << 20])), "`max_expansion`");
}

#[test]
fn a_dense_array_of_one_value_may_compress_at_any_ratio() {
    let run = gzip("1.0000000000000000e+00\n".repeat(100_000));
    let file =
        [gzip("%%MatrixMarket vector array real general\n2000000\n"), run.repeat(20)].concat();
    let strict = Reader::new().expect_vector().max_expansion(10);
    assert_eq!(strict.load_from(&file[..]).unwrap().shape(), (2_000_000, 1));

    // With no header to state its length, the ratio holds.
    let list = run.repeat(20);
    assert_past(strict.load_from(&list[..]).unwrap_err(), "limit of 10 times");
    assert_eq!(strict.max_expansion(1000).load_from(&list[..]).unwrap().shape(), (2_000_000, 1));
}
