//! Pictures of where a matrix's entries lie.

pub mod png;
pub mod text;

use anyhow::Result;
use spargo_dyn::Matrix;

/// The room for a picture, in dots: pixels or characters.
#[derive(Clone, Copy)]
pub struct Frame {
    /// The dots along the longer side, counted in widths of a dot.
    side: usize,
    /// A dot's height, in widths.
    aspect: usize,
}

/// How one side of a matrix maps to dots. Both factors are whole, so no stripes appear.
#[derive(Clone, Copy)]
struct Axis {
    cells: usize,
    /// The rows or columns in a cell.
    span: usize,
    /// The dots that show a cell.
    zoom: usize,
}

impl Axis {
    fn new(len: usize, longest: usize, side: usize, aspect: usize) -> Self {
        // The short side of a long, thin matrix is stretched, so that there is something to see.
        let (len, room) = (len.max(1), (side / aspect).max(1));
        let scaled = longest.clamp(len, 8 * len);
        let (span, zoom) = (scaled.div_ceil(room), (side / scaled / aspect).max(1));
        Self { cells: len.div_ceil(span), span, zoom }
    }

    fn dots(self) -> usize {
        self.cells * self.zoom
    }
}

/// The number of entries in each cell of a grid over a matrix.
pub struct Density {
    down: Axis,
    across: Axis,
    counts: Vec<u64>,
    fullest: u64,
}

impl Density {
    pub fn of(a: &Matrix, Frame { side, aspect }: Frame) -> Result<Self> {
        let (rows, shape, longest) = (a.host_rows()?, a.shape(), a.shape().0.max(a.shape().1));
        let (down, across) =
            (Axis::new(shape.0, longest, side, aspect), Axis::new(shape.1, longest, side, 1));
        let mut counts = spargo::internal::zeroed::<u64>(down.cells * across.cells)?;
        for (band, counts) in counts.chunks_mut(across.cells).enumerate() {
            let [start, end] = [band, band + 1].map(|band| (band * down.span).min(shape.0));
            rows.entries(start..end).for_each(|at| counts[rows.column(at) / across.span] += 1);
        }
        let fullest = counts.iter().copied().max().unwrap_or(0);
        Ok(Self { down, across, counts, fullest })
    }

    /// What the darkest shade stands for.
    pub fn legend(&self) -> String {
        match (self.down.span, self.across.span) {
            (1, 1) => "one cell an entry".into(),
            (rows, columns) => format!("the fullest {rows}×{columns} cell holds {}", self.fullest),
        }
    }

    /// Each line of dots, with shades from 0 for empty up to `darkest`. The scale is logarithmic,
    /// so that a lone entry shows beside a dense block.
    fn lines(&self, darkest: u8) -> impl Iterator<Item = Vec<u8>> {
        let shade = move |&count: &u64| match count {
            0 => 0,
            _ if count == self.fullest => darkest,
            _ => {
                1 + (f64::from(darkest) * (count as f64).log(self.fullest as f64))
                    .min(f64::from(darkest - 1)) as u8
            }
        };
        self.counts.chunks(self.across.cells).flat_map(move |counts| {
            let line =
                counts.iter().flat_map(|count| std::iter::repeat_n(shade(count), self.across.zoom));
            std::iter::repeat_n(line.collect(), self.down.zoom)
        })
    }
}
