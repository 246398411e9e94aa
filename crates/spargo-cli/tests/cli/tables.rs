//! The flags that say how to read an edge list.

use crate::editing::numbers;
use crate::support::Desk;

#[test]
fn the_flag_that_a_refusal_names_settles_it() {
    let desk = Desk::with(&[("a", "day,user,item,rating\n7,1,2,4.5\n")]);
    desk.run("info a").assert_ends(1, "--columns SOURCE,TARGET,WEIGHT");
    for (flags, expected) in [
        ("--columns user,item,rating", &[2., 2., 1., 1., 2., 4.5][..]),
        ("--columns 3,2 --shape 2x5", &[2., 5., 1., 2., 1., 1.]),
        ("--symmetric --columns 2,item,4", &[2., 2., 2., 1., 2., 4.5, 2., 1., 4.5]),
        ("--symmetric=false --columns 2,3", &[2., 2., 1., 1., 2., 1.]),
    ] {
        assert_eq!(
            numbers(desk.run(&format!("convert {flags} --general a -o -")).output()),
            expected
        );
    }
    desk.run("info a --columns 2,3 --shape 1x1").assert_ends(1, "--shape ROWSxCOLUMNS");
    desk.run("bench spmv a --device cpu").assert_ends(1, "--edge-columns SOURCE");
    desk.run("bench spmv a --device cpu --edge-columns 2,9").assert_ends(1, "past the table's 4");
}

#[test]
fn the_terms_of_a_sum_share_a_base_and_a_shape() {
    let desk = Desk::with(&[("a", "1 2 1\n2 3 1\n"), ("b", "0 1 1\n1 2 1\n")]);
    for terms in ["a b", "b a"] {
        let outcome = desk.run(&format!("add {terms} -o -"));
        assert!(!outcome.stderr.contains("count from 1"), "{}", outcome.stderr);
        assert_eq!(numbers(outcome.output()), [4., 4., 3., 1., 2., 1., 2., 3., 2., 3., 4., 1.]);
    }
    desk.run("add a b --shape 3x3 -o -").assert_ends(1, "a, line 2: node 3 is outside");
}
