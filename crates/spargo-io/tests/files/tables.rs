//! Edge lists, and vectors of one number a line.

use spargo::{Base, Dtype, I32};
use spargo_io::{Column, ErrorKind, Reader, Result};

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
        "sep=;\nvon;nach;weight\n0;1;2,5\n2;0;-1\n",
        "\"a\",\"b\",\"value\"\n\"0\",\"1\",\"2.5\"\n\"2\",\"0\",\"-1\"\n",
        ",source,target,weight\n0,0,1,2.5\n1,2,0,-1.0\n",
        "Label,Weight,Target,Source\n\"a; b, c\",2.5,1,0\n,-1,0,2\n",
        "Source,Target,Type,Weight\n0,1,Directed,2.5\n2,0,Directed,-1\n",
        "first node\tsecond node\tweight\n0\t1\t2.5\n2\t0\t-1\n",
        "0.000000e+00 1.000000e+00 2.5e+00\n2.0 0E+00 -1\n",
        "source\ttarget\tlabel\tweight\tyear\n0\t1\tNew York\t2.5\t2019\n2\t0\t\t-1\t2020\n",
        "label\tsource\ttarget\tweight\n\t0\t1\t2.5\n7\t2\t0\t-1\n",
        "\tsource\ttarget\tweight\n0\t0\t1\t2.5\n1\t2\t0\t-1\n",
        "source\ttarget\tweight\n0\t\t1\t\t2.5\n2\t0 -1\n",
        "source target weight\n0\t1\t2.5\n2\t0\t-1\n",
        "\t0\t1\t2.5\n\t2\t0\t-1\n",
        "source,target,label,weight\n0,1,a;b|c,2.5\n2,0,\"say \"\"a,b\"\"\",-1\n",
        "row,source,target,weight\n1,0,1,2.5\n2,2,0,-1\n",
        "source,target,data,weight\n0,1,3,2.5\n2,0,3,-1\n",
        "col_idx,row_idx,value\n1,0,2.5\n0,2,-1\n",
        "cols,rows,values\n1,0,2.5\n0,2,-1\n",
        "v,i,j\n2.5,0,1\n-1,2,0\n",
        "v,u,w\n1,0,2.5\n0,2,-1\n",
        "weight,a,b\n2.5,0,1\n-1,2,0\n",
        "# Columns: target source weight\n# ---\n1 0 2.5\n0 2 -1\n",
        "\"i\" \"j\" \"x\"\n\"1\" 1 2 2.5\n\"2\" 3 1 -1\n",
        ",0,1,2\n0,0,1,2.5\n1,2,0,-1\n",
        "% asym signed\n1 2 2.5 1000000000\n3\t1 -1  1000000001\n",
        "0 1 {'color': 'red', 'weight': 2.5}\n2 0 {'weight': np.float64(-1.0)}\n",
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
    assert!(!note("0 2\n").contains("count from"));
    assert!(note("a;b\n0;2\n").contains("took line 1, \"a;b\", for a heading"));
    assert!(note("0;2;1,5\n").contains("took commas"));
    assert_eq!(shown_by(&Reader::new().index_base(Base::Zero), "1 1\n"), "[_ _; _ 1]");
    let error = Reader::new().index_base(Base::One).load_from(&b"1 1\n0 1\n"[..]).unwrap_err();
    assert_eq!(error.line(), Some(2));
}

#[test]
fn a_doubtful_table_is_refused() {
    for (text, line, cause) in [
        ("0 1\n1 2 3\n", Some(2), "more fields than the table's 2"),
        ("source target\n0 5 6\n", Some(2), "more fields than the table's 2"),
        ("i j label value year\n1 2 0.7 2020\n", Some(2), "fewer fields than the table's 5"),
        ("i,j,value,label\n1,2,3,\"a\n4,5,6,b\"\n", Some(2), "leaves a quote open"),
        ("source,target,time\n1,2,1000\n", Some(2), "which column is the weight"),
        ("# weight node_a node_b\n3 1 2\n", Some(2), "may say that the first column"),
        ("# id a b\n1 5 6\n", Some(2), "may say that the first column"),
        ("# src dst time\n1 2 1000\n", Some(2), "which column is the weight"),
        ("# user item time\n1 2 1000\n", Some(2), "which columns are the nodes"),
        ("user,item,time\n1 2 1000\n", Some(2), "which columns are the nodes"),
        ("a,b,c,note\n1,2,3,\n", Some(2), "which columns are the nodes"),
        ("# m = 3, n = 5\n1 2\n", None, "may or may not give the shape"),
        ("# weights, 3 x 5\n1 2\n", None, "may or may not give the shape"),
        ("from,to,weight,Weight\n1,2,3,4\n", Some(2), "which column is the weight"),
        ("id,node1,node2\n7,1,2\n", Some(2), "`columns([source, target, weight])`"),
        ("a,b,c\n7,1,2\n", Some(2), "which columns are the nodes"),
        ("id,source,weight\n7,1,2\n", Some(2), "which columns are the nodes"),
        ("i,j,u,v\n1,2,3,4\n", Some(2), "which columns are the nodes"),
        ("node,weight\n1,2\n", Some(2), "which columns are the nodes"),
        ("0 1 {}\n1 2 {'cost': 3}\n", Some(2), "name the weight's key"),
        ("Source,Target,Type,Weight\n0,1,Undirected,2\n", Some(2), "`symmetric(true)`"),
        ("# Links of an undirected graph\n0 1\n", None, "`symmetric(true)`"),
        ("# Undirected graph\n0 1 2\n1 0 3\n", None, "`symmetric(false)`"),
        ("# shape: 2 2\n1 2\n% c\n3 1\n1 1\n", Some(4), "node 3 is outside a 2×2 matrix"),
        ("% 3 5\n1 2\n", None, "may or may not give the shape"),
        ("% sym unweighted\n% 1 2 3\n1 2\n", None, "cannot be symmetric"),
        ("0 1\n1.2346e+05 2\n", Some(2), "may have been rounded"),
        ("0,1,5\n1,,3\n", Some(2), "nothing in column 2"),
        ("0,1,5\n1,2\n", Some(2), "nothing in column 3"),
        ("from,to,weight\n0,1,\n1,2,3\n", Some(2), "nothing in column 3"),
        ("0 1 5 1700000000\n", Some(1), "has 4 fields"),
        ("0,\n1,\n", Some(1), "has 1 field"),
        ("0 1\n-1 2\n", Some(2), "\"-1\" is not a whole number"),
        ("0 1\n1.5 2\n", Some(2), "\"1.5\" is not a whole number"),
        ("0;1\n1.000;2\n", Some(2), "\"1.000\" is not a whole number"),
        ("0,1\n1.23E+07,2\n", Some(2), "may have been rounded"),
        ("0\t1\t2,5\n", Some(1), "decimal point"),
        ("0;1;2,5\n1;2;1.234\n", None, "one decimal mark"),
        ("O,1\n1,2\n", Some(2), "neither a header nor a row"),
        (",1,5\n1,2,3\n", Some(2), "neither a header nor a row"),
        ("alice,bob\nbob,carol\n", Some(1), "numbers, not names"),
        ("id,source,target\n7,0,1\n", Some(2), "which column is the weight"),
        ("0 1\ntotal 1\n", Some(2), "\"total\" is not a whole number"),
    ] {
        let error = refusal(text);
        assert_says(&error, cause);
        assert_eq!(error.line(), line, "{error}");
    }
}

#[test]
fn comments_state_the_symmetry_and_the_shape() {
    let (path, wide) = ("[_ 1 _; 1 _ 1; _ 1 _]", "[_ 5 _; _ _ _]");
    for (text, expected) in [
        ("% sym unweighted\n1 2\n2 3\n", path),
        ("# Undirected graph: g.txt\n# Nodes: 3 Edges: 2\n0\t1\n2\t1\n", path),
        ("# Undirected graph\n0 1\n1 0\n1 2\n", path),
        ("# directed: false\n0 1\n1 2\n", path),
        ("% sym positive\n1 2\n2 1\n1 1\n", "[1 2; 2 _]"),
        ("# Directed graph\n# from an undirected one\n0 1\n", "[_ 1; _ _]"),
        ("# not symmetric, a 1 x 1 grid\n0 1\n", "[_ 1; _ _]"),
        ("# Nodes: 2 Edges: 1\n0 0\n", "[1 _; _ _]"),
        ("# 1 edges, 2 nodes\n0 0\n", "[1 _; _ _]"),
        ("# Nodes: 1 Edges: 1\n1 1\n2 2\n", "[1 _; _ 1]"),
        ("% bip unweighted\n1 3\n", "[_ _ 1]"),
        ("% bip weighted\n% 1 2 3\n1 2 5\n", wide),
        ("# type: sparse matrix\n# nnz: 1\n# rows: 2\n# columns: 3\n1 2 5\n", wide),
        ("# 2 1\n0 1\n", "[_ 1; _ _]"),
        ("% Size = 2 3\n1 2 5\n", wide),
        ("# shape=(2, 3)\n0,1,5\n", wide),
        ("# A 2x3 matrix\n1 2 5\n", wide),
        ("// 2 rows, 3 cols\n1 2 5\n", wide),
        ("% 2 3 1\n1 2 5\n", wide),
    ] {
        assert_eq!(shown(text), expected, "{text:?}");
    }
}

#[test]
fn options_settle_what_a_table_leaves_open() {
    let by = |columns: &[Column]| Reader::new().columns(columns.to_vec());
    let (ratings, expected) = ("Ratings\nwho\t2020\titem\tuser\nAl\t4\t2\t1\n", "[_ 4; _ _]");
    assert_eq!(shown_by(&Reader::new().columns(["user", "item", "2020"]), ratings), expected);
    assert_eq!(shown_by(&Reader::new().columns([3, 2, 1]), "Al\t4\t2\t1\n"), expected);
    assert_eq!(shown_by(&Reader::new().columns([0, 1, 3]), "1\t2\t\t4\t9\n"), expected);
    assert_eq!(shown_by(&by(&[0.into(), 1.into(), "c".into()]), "0 1 {'c': 4}\n"), expected);
    let times = "source,target,time\n1,2,1000\n1,2,1060\n";
    assert_eq!(shown_by(&Reader::new().columns(["source", "target"]), times), "[_ 2; _ _]");
    assert_eq!(shown("0 1 {}\n1 0 {'weight': 2.5}\n"), "[_ 1; 2.5 _]");

    assert_eq!(shown_by(&Reader::new().shape((1, 3)), "% size 9 9\n1 2 5\n"), "[_ 5 _]");
    assert_eq!(shown_by(&Reader::new().shape((1, 2)), "source,target\n"), "[_ _]");
    assert_eq!(shown_by(&Reader::new().symmetric(true), "0 1 5\n1 1 2\n"), "[_ 5; 5 2]");
    assert_eq!(shown_by(&Reader::new().symmetric(false), "% sym unweighted\n1 2\n"), "[_ 1; _ _]");

    let market = format!("{GENERAL}1 1 0\n");
    assert_eq!(shown_by(&Reader::new().shape((1, 1)).symmetric(false), &market), "[_]");
    for (reader, text, cause) in [
        (Reader::new().columns(["source", "goal"]), times, "has no column \"goal\""),
        (Reader::new().columns(["a", "b"]), "1 2\n", "no header names \"a\""),
        (Reader::new().columns([0, 1, 1]), times, "one column twice"),
        (Reader::new().columns([0, 3]), times, "past the table's 3 columns"),
        (Reader::new().columns([0]), times, "takes a source, a target"),
        (Reader::new().shape((2, 2)), "0 1\n1 2\n", "line 2: node 2 is outside"),
        (Reader::new().shape((2, 2)), &market, "own shape is 1×1"),
        (Reader::new().symmetric(true), &market, "a symmetry of its own"),
    ] {
        assert_says(&reader.load_from(text.as_bytes()).unwrap_err(), cause);
    }
}

#[test]
fn whole_numbers_are_read_as_r_and_matlab_spell_them() {
    for (node, size) in
        [("1e+05", 100_000), ("1.5e+05", 150_000), ("1.23e+08", 123_000_000), ("1.2000000e+01", 12)]
    {
        for text in [format!("1 {node}\n"), format!("{GENERAL}{node} {node} 1\n1 {node} 1\n")] {
            assert_eq!(Reader::new().load_from(text.as_bytes()).unwrap().shape(), (size, size));
        }
    }
}

#[test]
fn other_formats_are_told_what_is_read() {
    for text in [
        "A title      KEY\n 3 1 1 1 0\nRUA 2 2 2 0\n(16I5) (16I5) (5E16.8)\n 1 2 3\n",
        "1 1:0.5 3:2\n-1 2:1\n",
        "c a graph\np sp 2 1\na 1 2 5\n",
        "Mat Object: 1 MPI process\n  type: seqaij\nrow 0: (0, 2.)  (1, -1.)\n",
        "# Sparse Matrix (Morse)\n# first line: n m (is symmetic) nbcoef\n2 2 0 1\n1 1 5\n",
    ] {
        assert_says(&refusal(text), "one that spargo reads: Matrix Market, scipy's .npz");
    }
    assert_says(&refusal(b"1\0 \x002\0"), "UTF-16 with no byte-order mark");
}

#[test]
fn repeats_may_not_sum_to_infinity() {
    let load = |text: &str| Reader::new().dtype(Dtype::F32).load_from(text.as_bytes()).unwrap();
    let twice = "1 1 3e38\n1 1 3e38\n";
    for error in [
        load(twice).into_csr::<f32, I32>().unwrap_err(),
        load(twice).into_vector::<f32>().unwrap_err(),
        load(twice).into_entries::<f32, i32>().unwrap_err(),
    ] {
        assert_says(&error, "too large for f32; read it in double precision");
        assert_eq!(error.kind(), ErrorKind::Type);
    }
    assert!(load("1 1 3e38\n1 2 3e38\n").into_entries::<f32, i32>().is_ok());
    assert_eq!(shown("1 1 inf\n1 1 1\n"), "[inf]");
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

#[test]
fn pajek_s_edges_run_both_ways_and_its_arcs_do_not() {
    for (kind, expected) in [("Edges", "[_ 7 _; 7 _ _; _ _ _]"), ("Arcs", "[_ 7 _; _ _ _; _ _ _]")]
    {
        assert_eq!(shown_by(&Reader::new(), format!("*Vertices 3\n*{kind}\n1 2 7\n")), expected);
    }
}
