//! Mutated files never cause a panic, and whatever is accepted is a sound matrix.
//!
//! `SPARGO_FUZZ_CASES` sets how many are tried.

use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;
use spargo::{Complex, Csr};
use spargo_io::{Reader, Result, Writer};

use crate::support::*;

const TEXTS: &[&str] = &[
    "%%MatrixMarket matrix coordinate real general\n% c\n3 4 3\n1 1 1.5\n3 4 -2e3\n1 1 .5\n",
    "%%MatrixMarket matrix coordinate complex hermitian\r\n3 3 3\r\n2 1 1 2\r\n1 3 4 5\r\n3 3 1 0\r\n",
    "%%MatrixMarket matrix coordinate pattern symmetric\n2 2 2\n1 1\n2 1\n",
    "%%MatrixMarket matrix array real skew-symmetric\n3 3\n1\n2\n3\n",
    "%%MatrixMarket matrix array integer symmetric\n1 1\n1\n",
    "%%MatrixMarket vector coordinate real general\n4 1\n2 1D2\n",
    "# graph\n0\t1\n1\t2\n",
    "title\n,source,target,weight\n0,1,2,\"2.5\"\n1,2.0,1,3\n",
    "to;w;from\n1;2,5;0\n",
    "% sym posweighted\n% 2 3 3\n1 2 5 99\n2 1 5 99\n",
    "# shape: 3x4\n0 1 {}\n1 2 {'weight': 2.5}\n",
    "# 3 3 1\nsource\ttarget\tlabel\tweight\n1\t2\t\t3\n",
    "x\n1\nnan\n",
];

/// What means something to a parser, parted by `~`.
const WORDS: &[u8] = b"0~1~-1~9~\n~\r~ ~\t~,~;~\"~%~#~.~e~inf~\0~\xff~(~)~'~2147483648~18446744073709551615~\
    \xff\xff\xff\x7f~general~symmetric~skew-symmetric~array~vector~pattern~complex~True~>~f16~c32~i8~u1~U3~0,~csc~bsr~dia~coo";

fn mutate(bytes: &mut Vec<u8>, random: &mut Rng) {
    let words: Vec<_> = WORDS.split(|&byte| byte == b'~').collect();
    for _ in 0..random.usize(1..4) {
        let start = random.usize(..=bytes.len());
        let new = match random.u8(..5) {
            0 => Vec::new(),
            1 => vec![random.u8(..)],
            2 => bytes[random.usize(..=start)..start].to_vec(),
            _ => words[random.usize(..words.len())].to_vec(),
        };
        // Binary files stay aligned when as much is taken as is put.
        let taken = if random.bool() { new.len() } else { random.usize(..10) };
        bytes.splice(start..bytes.len().min(start + taken), new);
    }
}

fn case(random: &mut Rng) -> Vec<u8> {
    let text = TEXTS[random.usize(..TEXTS.len())];
    let mut members = npz_members(NPZ_FORMATS[random.usize(..NPZ_FORMATS.len())]);
    let member = random.usize(..members.len());
    let mut bytes = match random.u8(..10) {
        0 => savings(text).swap_remove(random.usize(..10)),
        1 => tar(&[("a/a.mtx", text)]),
        2 => zip(&members),
        3 => members.swap_remove(member).1,
        // Within the archive, where its checksums do not hide the parser.
        4 | 5 => {
            mutate(&mut members[member].1, random);
            return zip(&members);
        }
        _ => text.into(),
    };
    mutate(&mut bytes, random);
    bytes
}

/// Tells whether the file was accepted.
fn check(bytes: &[u8]) -> bool {
    let reader = Reader::new().max_dimension(1000).max_entries(10_000);
    let read = |bytes: &[u8]| -> Result<Csr<Complex<f64>>> { reader.load_from(bytes)?.into_csr() };
    let vector = reader.clone().expect_vector().load_from(bytes);
    if let Ok((shape, Ok(x))) =
        vector.map(|contents| (contents.shape(), contents.into_vector::<f32>()))
    {
        assert_eq!(x.len(), shape.0 * shape.1);
    }
    let a = match read(bytes) {
        Ok(a) => a,
        Err(error) => {
            let message = error.to_string();
            // The library's own validation is the last guard, and no parser should need it.
            assert!(
                !message.contains(char::is_control) && !message.contains("invalid matrix"),
                "{message:?}"
            );
            return false;
        }
    };
    let mut text = Vec::new();
    Writer::new(&mut text).write(&a).unwrap();
    assert!(a.pattern().is_canonical() && identical(&entries(&a), &entries(&read(&text).unwrap())));
    true
}

#[test]
fn mutated_files_are_read_soundly_or_refused() {
    let cases = std::env::var("SPARGO_FUZZ_CASES").map_or(5000, |cases| cases.parse().unwrap());
    // On a thread of the pool, a small file costs no wake-up.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let accepted = |&seed: &u64| {
        let bytes = case(&mut Rng::with_seed(seed));
        catch_unwind(AssertUnwindSafe(|| check(&bytes)))
            .unwrap_or_else(|_| panic!("seed {seed}: {}", bytes.escape_ascii()))
    };
    let accepted = pool.install(|| (0..cases).filter(accepted).count() as u64);
    assert!(accepted > cases / 50, "only {accepted} of {cases} cases reach past the parsers");
}
