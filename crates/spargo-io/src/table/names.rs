//! What the names in a header mean.

use crate::Result;
use crate::error::{quoted, refuse};
use crate::input::Column;

/// Names for the source, and those for the target that go with them.
const NODES: [[&str; 2]; 5] = [
    ["source src from", "target dst dest destination to"],
    ["row", "col column"],
    ["i", "j"],
    ["u", "v"],
    ["node1 id1 v1", "node2 id2 v2"],
];
/// What may follow a name of several letters, as in `rows` or `col_idx`.
const ENDINGS: [&str; 8] = ["s", "id", "idx", "ind", "index", "indices", "node", "nodeid"];
/// Names for the weight among any other columns. The first outranks the second.
const WEIGHTS: [&str; 2] = ["weight", "value val"];
/// Names for the weight where no other column could be it.
const AMOUNTS: &str = "data w v x v3 entry edgew count cost capacity distance length rating score";

pub const ASK_FOR_COLUMNS: &str = "say which columns to read with `columns([source, target, \
                                   weight])`, and leave out the weight if there is none";

/// The positions of the source, the target and the weight, if there is one.
pub type Positions = Vec<usize>;

/// Where any of `words` is, by the names' letters and digits in any case.
fn find(names: &[String], words: &str) -> Vec<usize> {
    let is_known = |at: &usize| {
        let plain = names[*at].to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
        words.split(' ').any(|word| {
            plain
                .strip_prefix(word)
                .is_some_and(|end| end.is_empty() || word.len() > 1 && ENDINGS.contains(&end))
        })
    };
    (0..names.len()).filter(is_known).collect()
}

/// Every way in which the names give a source and a target.
fn node_pairs(names: &[String]) -> Vec<[usize; 2]> {
    let pairs = NODES.iter().flat_map(|[sources, targets]| {
        let targets = find(names, targets).into_iter().take(2);
        targets.flat_map(|to| find(names, sources).into_iter().map(move |from| [from, to]))
    });
    pairs.collect()
}

/// Whether these are a header for certain: they hold a name that was stated, or name both nodes.
pub fn is_header(names: &[String], stated: &[Column]) -> bool {
    let is_there = |column: &Column| matches!(column, Column::Name(name) if names.contains(name));
    names.len() > 1 && stated.iter().any(is_there) || !node_pairs(names).is_empty()
}

/// Whether a column is a time, which would pass for a weight if the names were taken for prose.
pub fn has_time(names: &[String]) -> bool {
    !find(names, "time timestamp ts unixts date year").is_empty()
}

/// Whether words that may be a header, or only prose, start with a column that is no node.
pub fn starts_with_no_node(names: &[String]) -> bool {
    names.len() > 2
        && [WEIGHTS[0], WEIGHTS[1], "id index edgeid"]
            .iter()
            .any(|words| find(names, words).contains(&0))
}

/// The columns of an edge list with this header. Those before `first` number the rows.
pub fn understood(names: &[String], first: usize) -> Result<Positions> {
    let weights = WEIGHTS.iter().map(|words| find(names, words)).find(|found| !found.is_empty());
    let weights = weights.unwrap_or_default();
    let others: Vec<_> = (first..names.len()).filter(|at| !weights.contains(at)).collect();
    let is_called =
        |at: usize, end: usize| NODES.iter().any(|words| find(names, words[end]).contains(&at));
    let nodes = match (&node_pairs(names)[..], &others[..]) {
        (&[nodes], _) => nodes,
        ([], &[from, to]) if !is_called(from, 1) && !is_called(to, 0) => [from, to],
        _ => refuse!("{} does not say which columns are the nodes; {ASK_FOR_COLUMNS}", show(names)),
    };
    let spare: Vec<_> = others.into_iter().filter(|at| !nodes.contains(at)).collect();
    match (&weights[..], &spare[..]) {
        ([], []) => Ok(nodes.into()),
        (&[weight], _) => Ok(vec![nodes[0], nodes[1], weight]),
        ([], &[last]) if find(names, AMOUNTS).contains(&last) => Ok(vec![nodes[0], nodes[1], last]),
        _ => refuse!("{} does not say which column is the weight; {ASK_FOR_COLUMNS}", show(names)),
    }
}

/// The position of a column that the user named, in a table of `count`.
pub fn position(column: &Column, names: &[String], count: usize) -> Result<usize> {
    let name = match column {
        Column::Position(at) if *at < count => return Ok(*at),
        Column::Position(_) => refuse!("`columns` goes past the table's {count} columns"),
        Column::Name(name) => name,
    };
    match (0..names.len()).filter(|&at| names[at] == *name).collect::<Vec<_>>()[..] {
        [at] => Ok(at),
        _ if names.is_empty() => refuse!("no header names {name:?}; give `columns` positions"),
        [] => refuse!("{} has no column {name:?}; correct `columns`", show(names)),
        _ => refuse!("{} has {name:?} more than once; give `columns` positions", show(names)),
    }
}

fn show(names: &[String]) -> String {
    format!("the header {}", quoted(names.join(",").as_bytes()))
}
