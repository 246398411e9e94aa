//! Edge lists, and vectors of one number a line.

use spargo::Base;
use spargo_io::{Reader, Result};

use crate::support::*;

fn vector(file: impl AsRef<[u8]>) -> Result<Vec<f64>> {
    Reader::new().expect_vector().load_from(file.as_ref())?.into_vector()
}

#[test]
fn an_edge_list_reads_alike_however_it_is_saved() {
    for text in [
        "0 1 2.5\n2 0 -1\n",
        "# Directed graph\n# FromNodeId\tToNodeId\n0\t1\t2.5\n% more\n2\t0\t-1\n",
        "1, 2, 2.5\n3, 1, -1\n",
        "Links, March 2024\n,,\nFrom,To,Capacity,\n0,1,2.5,\n,,,\n2,0,-1,\n",
        "sep=;\nvon;nach;Gewicht\n0;1;2,5\n2;0;-1\n",
        "\"a\",\"b\",\"c\"\n\"0\",\"1\",\"2.5\"\n\"2\",\"0\",\"-1\"\n",
        ",source,target,weight\n0,0,1,2.5\n1,2,0,-1.0\n",
        "Label,Weight,Target,Source\n\"a; b, c\",2.5,1,0\n,-1,0,2\n",
        "Source,Target,Type,Weight\n0,1,Directed,2.5\n2,0,Directed,-1\n",
        "first node\tsecond node\tweight\n0\t1\t2.5\n2\t0\t-1\n",
        "0.000000e+00 1.000000e+00 2.5e+00\n2.0 0E+00 -1\n",
        "0|1|2\n2|0|-1\n0|1|.5\n",
    ] {
        for bytes in savings(text) {
            assert_eq!(shown(&bytes), "[_ 2.5 _; _ _ _; -1 _ _]", "{text:?}");
        }
    }
}

#[test]
fn the_index_base_is_inferred_and_told() {
    let note = |text: &str| Reader::new().load_from(text.as_bytes()).unwrap().notes().join("\n");
    assert_eq!(shown("1 2\n"), "[_ 1; _ _]");
    assert!(note("1 2\n").contains("count from 1, since node 0 is not used"));
    assert!(note("0 2\n").contains("count from 0, since node 0 is used"));
    assert!(
        note("a;b;c\n0;2;1,5\n").contains("took line 1, \"a;b;c\", for a heading\ntook commas")
    );
    assert_eq!(shown_by(&Reader::new().index_base(Base::Zero), "1 1\n"), "[_ _; _ 1]");
    let error = Reader::new().index_base(Base::One).load_from(&b"1 1\n0 1\n"[..]).unwrap_err();
    assert_eq!(error.line(), Some(2));
}

#[test]
fn a_doubtful_table_is_refused() {
    for (text, line, cause) in [
        ("0 1\n1 2 3\n", Some(2), "more fields than the table's 2"),
        ("\tsource\ttarget\n0\t5\t6\n", Some(2), "more fields than the table's 2"),
        ("0,1,5\n1,,3\n", Some(2), "nothing in column 2"),
        ("0,1,5\n1,2\n", Some(2), "nothing in column 3"),
        ("from,to,weight\n0,1,\n1,2,3\n", Some(2), "nothing in column 3"),
        ("0 1 5 1700000000\n", Some(1), "has 4 fields"),
        ("0,\n1,\n", Some(1), "has 1 field"),
        ("0 1\n-1 2\n", Some(2), "\"-1\" is not a whole number"),
        ("0 1\n1.5 2\n", Some(2), "\"1.5\" is not a whole number"),
        ("0;1\n1.000;2\n", Some(2), "\"1.000\" is not a whole number"),
        ("0,1\n1.23E+07,2\n", Some(2), "is not a whole number"),
        ("0\t1\t2,5\n", Some(1), "decimal point"),
        ("0;1;2,5\n1;2;1.234\n", None, "one decimal mark"),
        ("O,1\n1,2\n", Some(1), "neither a header nor a row"),
        (",1,5\n1,2,3\n", Some(1), "neither a header nor a row"),
        ("alice,bob\nbob,carol\n", Some(1), "numbers, not names"),
        ("id,source,target\n7,0,1\n", Some(2), "which column holds the weights"),
        ("0 1\ntotal 1\n", Some(2), "\"total\" is not a whole number"),
    ] {
        let error = refusal(text);
        assert_says(&error, cause);
        assert_eq!(error.line(), line, "{error}");
    }
}

#[test]
fn a_vector_reads_alike_however_it_is_saved() {
    for text in [
        "1.5\n0\n-2\n",
        "x\n1.5\n0\n-2\n",
        "# made by hand\n 15e-1\n0.\n-2\n",
        ",0\n0,1.5\n1,0\n2,-2\n",
        "\"\",\"x\"\n\"1\",1.5\n\"2\",0\n\"3\",-2\n",
        "1,5;\n0;\n-2;\n",
        "%%MatrixMarket matrix array real general\n1 3\n1.5\n0\n-2\n",
        "%%MatrixMarket matrix coordinate real general\n3 1 2\n3 1 -2\n1 1 1.5\n",
    ] {
        for bytes in savings(text) {
            assert_eq!(vector(&bytes).unwrap(), [1.5, 0.0, -2.0], "{text:?}");
        }
    }
}

#[test]
fn no_value_of_a_vector_is_dropped_silently() {
    for (text, cause) in [
        ("1,5\n2,5\n", "decimal point"),
        ("2\n1,5\n", "decimal point"),
        ("1 2 3\n", "one number a line"),
        ("1\n#N/A\n3\n", "\"#N/A\" is not a number"),
        ("#DIV/0!\n3\n", "is not a number"),
        ("NA\n3\n", "is not a number"),
        ("x\n２．５\n3\n", "is not a number"),
        ("x\nabout 2.5\n3\n", "neither a header nor a row"),
        ("−1\n3\n", "is not a number"),
        ("1\n\"\"\n3\n", "nothing in column 1"),
        ("%%MatrixMarket matrix coordinate real general\n2 2 0\n", "a 2×2 matrix"),
    ] {
        assert_says(&vector(text).unwrap_err(), cause);
    }
}
