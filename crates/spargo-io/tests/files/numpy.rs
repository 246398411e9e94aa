//! `.npy` and `.npz` files made byte by byte. Those that scipy makes are in `scipy.rs`.

use crate::support::*;

#[test]
fn every_layout_gives_the_same_matrix() {
    for format in NPZ_FORMATS {
        assert_eq!(shown(zip(&npz_members(format))), "[1 _ _ 2; _ 3 _ _]", "{format}");
    }
}

#[test]
fn elements_are_decoded() {
    assert_eq!(shown(npy(">i2", "1, 2", &[0xff_u8, 0xfe, 1, 0])), "[-2 256]");
    assert_eq!(shown(npy("|b1", "2,", &[0_u8, 2])), "[_; 1]");
    assert_eq!(shown(npy("=u8", "", &[1_u64 << 63])), "[9223372036854776000]");
    assert_eq!(
        shown(npy("=f2", "1, 3", &[0xc100_u16, 0x7c00, 0x0200])),
        "[-2.5 inf 0.000030517578125]"
    );
    assert_eq!(shown(npy("=c8", "1L,", &[1.0_f32, -2.0])), "[1-2i]");
}

#[test]
fn a_bad_array_is_refused() {
    for (bytes, cause) in [
        (npy("|O", "", b"\x80\x04"), "pickle"),
        (npy("<M8[s]", "1,", &[0_u64]), "type is \"<M8[s]\""),
        (npy("<U1", "1,", &[0_u32]), "holds text"),
        (npy("<f8", "1, 1, 1", &[1.0]), "3 dimensions"),
        (npy("<f8", "3,", &[1.0]), "ends after 1 of its 3 elements"),
        (npy("<f8", "1,", &[1.0, 2.0]), "data follows"),
        (npy("<f8", "-1,", &[1.0]), "malformed"),
        (b"\x93NUMPY\x02\x00\xff\xff\xff\xff".into(), "past the limit of 10000"),
    ] {
        assert_says(&refusal(bytes), cause);
    }
}

#[test]
fn a_bad_structure_names_its_member_and_place() {
    for (format, name, bytes, cause) in [
        ("csr", "indptr.npy", integers(&[0, 2, 1]), "offset 1 at position 2"),
        ("csr", "indptr.npy", integers(&[1, 2, 3]), "offset 1 at position 0"),
        ("csr", "indptr.npy", integers(&[0, 2, 4]), "offset 4 at position 2"),
        ("csr", "indptr.npy", integers(&[0, 3]), "call for [3]"),
        ("csr", "indices.npy", integers(&[0, 4, 1]), "index 4 at position 1"),
        ("csc", "indices.npy", integers(&[0, 1, -1]), "index -1 at position 2"),
        ("csr", "indices.npy", npy("=f8", "3,", &[0.0, 1.7, 1.0]), "must be integers"),
        ("coo", "row.npy", integers(&[0, 0, 0, 2]), "index 2 at position 3"),
        ("coo", "data.npy", npy("|O", "4,", b"\x80"), "pickle"),
        ("dia", "shape.npy", integers(&[2, -4]), "negative"),
        ("bsr", "data.npy", npy("=f8", "1, 1, 3", &[1.0; 3]), "1×3 blocks do not tile"),
    ] {
        let mut members = npz_members(format);
        members.iter_mut().find(|member| member.0 == name).unwrap().1 = bytes;
        let error = refusal(zip(&members));
        assert_says(&error, cause);
        assert!(format == "bsr" || error.to_string().contains(name), "{error}");
    }
    assert_says(&refusal(zip(&npz_members("csr")[..4])), "has no indices.npy");
}

#[test]
fn blocks_are_written_by_rows_from_zero_with_clean_padding() {
    use spargo::{Base, Bsr, Csr, Layout, Pattern};

    let pattern: Pattern = Pattern::new((1, 2), Base::One, vec![1, 2], vec![2]).unwrap();
    let values = vec![1.0, 3.0, 2.0, 4.0, f64::NAN, f64::NAN];
    let a = Bsr::from_pattern((2, 5), (2, 3), Layout::ColumnMajor, pattern, values).unwrap();
    let folder = tempfile::tempdir().unwrap();
    for (name, cols) in [("a.npz", 6), ("a.mtx", 5)] {
        let path = folder.path().join(name);
        assert_eq!(spargo_io::Writer::create(&path).unwrap().write_bsr(&a).unwrap(), (2, cols));
        let back: Csr<f64> = spargo_io::read(&path).unwrap();
        assert_eq!((back.shape(), back.values().to_vec().unwrap()), ((2, 5), vec![1., 2., 3., 4.]));
        assert_eq!(back.pattern().columns().to_vec().unwrap()[0], 3);
    }
}

#[test]
fn a_true_shape_must_fit_the_blocks() {
    let with = |shape: &[i32], blocks: &[f64]| {
        let mut members = npz_members("bsr");
        members.truncate(2);
        members.extend([
            ("data.npy", npy("=f8", "1, 2, 2", blocks)),
            ("indptr.npy", integers(&[0, 1])),
            ("indices.npy", integers(&[1])),
            ("true_shape.npy", integers(shape)),
        ]);
        zip(&members)
    };
    assert_eq!(shown(with(&[1, 3], &[5., 0., 0., 0.])), "[_ _ 5]");
    assert_says(&refusal(with(&[1, 3], &[5., 6., 0., 0.])), "outside the shape (1, 3)");
    assert_says(&refusal(with(&[1, 2], &[0.; 4])), "do not pad to (2, 4)");
}
