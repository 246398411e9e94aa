//! From a list of edges to a matrix: its symmetry, its index base and its shape.

use spargo::Base;

use super::preamble::Claims;
use crate::Result;
use crate::error::{quoted, refuse};
use crate::input::{Contents, Numbering, Options};
use crate::matrix::{Matrix, Symmetry, Triplets, order_by};
use crate::text::{LineMap, Records};

/// What is noted of the edges as they pass, since a share keeps only some.
#[derive(Default)]
pub struct Survey {
    /// The first edge's nodes, and its weight.
    first: Option<([i64; 2], f64)>,
    uses_zero: bool,
    /// The highest source and the highest target, each with the position of its edge.
    highest: [(i64, usize); 2],
}

impl Survey {
    pub fn cover(&mut self, edges: &Records, before: u64) {
        self.first =
            self.first.or_else(|| Some(([*edges.rows.first()?, edges.columns[0]], edges.parts[0])));
        for (highest, nodes) in self.highest.iter_mut().zip([&edges.rows, &edges.columns]) {
            let node = nodes.iter().copied().fold(0, i64::max);
            if node > highest.0 {
                *highest =
                    (node, before as usize + nodes.iter().take_while(|&&it| it < node).count());
            }
            self.uses_zero = self.uses_zero || nodes.contains(&0);
        }
    }

    /// Whether the first of `len` edges reads as `rows columns entries` for all the others.
    pub fn starts_with_sizes(&self, len: u64) -> bool {
        self.first == Some((self.highest.map(|(node, _)| node), len as f64 - 1.0))
    }
}

/// What the options state outranks what the comments claim.
pub fn into_contents(
    options: &Options,
    claims: &Claims,
    survey: &Survey,
    lines: &LineMap,
    mut edges: Triplets,
    mut notes: Vec<String>,
) -> Result<Contents> {
    match (options.symmetric.or(claims.symmetric), &claims.doubt) {
        (Some(true), _) if claims.is_multigraph => edges.symmetry = Symmetry::Symmetric,
        (Some(true), _) => edges = undirected(edges)?,
        (Some(false), _) => {}
        (None, None) => notes.push("took the edges to be directed as listed".into()),
        (None, Some(line)) => refuse!(
            "{} leaves it open whether each edge also runs the other way; say so with \
             `symmetric(true)` or `symmetric(false)`",
            quoted(line.as_bytes())
        ),
    }
    let known_base = (options.index_base)
        .or((survey.uses_zero || claims.counts_from_zero).then_some(Base::Zero))
        .or((claims.most_columns > 0).then_some(Base::One));
    let mut numbering = Numbering {
        base: known_base,
        highest: survey.highest.map(|(node, at)| (node as u64, lines.line_of(at))),
        is_empty: lines.records() == 0,
        shape: (options.shape.map(|(rows, columns)| (rows as u64, columns as u64)))
            .or(claims.rows.zip(claims.columns)),
        least_square: (!claims.is_bipartite).then_some(claims.nodes),
        limits: options.limits,
    };
    if let (None, &[rows, columns, ref entries @ ..]) = (numbering.shape, &claims.numbers[..]) {
        let sized = Numbering { shape: Some((rows, columns)), ..numbering };
        let reached = numbering.shape()?;
        match sized.shape() {
            Ok(_) if entries == [lines.records()] => numbering = sized,
            // Two numbers may also count the nodes and the edges.
            Ok(_) if (rows, columns) == (reached.0 as u64, lines.records()) => {}
            Ok(shape) if shape != reached => refuse!(
                "a comment may or may not give the shape as {rows}×{columns}; state it with \
                 `shape((rows, columns))`"
            ),
            _ => {}
        }
    }
    edges.shape = numbering.shape()?;
    if let (rows, columns) = edges.shape
        && rows != columns
        && edges.symmetry.is_mirrored()
    {
        refuse!("a {rows}×{columns} matrix cannot be symmetric; correct `shape` or `symmetric`");
    }
    if known_base != Some(Base::Zero) {
        edges.shift(-1);
    }
    Ok(Contents::new(Matrix::Sparse(edges), "edge list".into(), notes).numbered(numbering))
}

/// Declares the edges symmetric. One that is listed in both directions counts once.
fn undirected(edges: Triplets) -> Result<Triplets> {
    let symmetry = Symmetry::Symmetric;
    if edges.find_mirrored_pair()?.is_none() {
        return Ok(Triplets { symmetry, ..edges });
    }
    let pair = |at: usize| {
        let (from, to) = edges.place(at);
        (from.min(to), from.max(to))
    };
    let mut once = Triplets::with_capacity(edges.shape, edges.values.dtype(), 0)?;
    for listings in order_by(edges.values.len(), &pair)?.chunk_by(|&a, &b| pair(a) == pair(b)) {
        let (from, to) = edges.place(listings[0]);
        let weights = |place| {
            let there = listings.iter().filter(|&&at| edges.place(at) == place);
            there.map(|&at| edges.values.get(at).0).reduce(|sum, weight| sum + weight)
        };
        if let (Some(forth), Some(back)) = (weights((from, to)), weights((to, from)))
            && forth != back
            && !(forth.is_nan() && back.is_nan())
        {
            refuse!(
                "the edge from {from} to {to} weighs {forth}, and the one back {back}, which is \
                 not symmetric; read them as listed with `symmetric(false)`"
            );
        }
        for &at in listings.iter().filter(|&&at| edges.place(at) == (from, to)) {
            once.push(from as usize, to as usize, edges.values.get(at))?;
        }
    }
    Ok(Triplets { symmetry, ..once })
}
