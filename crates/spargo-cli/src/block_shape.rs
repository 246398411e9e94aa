//! A block's shape and layout, as the command line spells them.

use std::fmt;
use std::str::FromStr;

use spargo::Layout;

/// What stands between rows and columns.
pub const SIDE_MARKS: [char; 3] = ['x', 'X', '×'];

/// Rows by columns: `3x3`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BlockShape(pub usize, pub usize);

impl BlockShape {
    pub fn area(self) -> usize {
        self.0 * self.1
    }
}

impl From<BlockShape> for (usize, usize) {
    fn from(BlockShape(height, width): BlockShape) -> Self {
        (height, width)
    }
}

impl FromStr for BlockShape {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let side = |text: &str| {
            text.parse::<u32>().ok().filter(|&side| side > 0).map(|side| side as usize)
        };
        text.split_once(SIDE_MARKS)
            .and_then(|(height, width)| Some(Self(side(height)?, side(width)?)))
            .ok_or("give rows and columns, each at least 1, as in 3x3")
    }
}

impl fmt::Display for BlockShape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}×{}", self.0, self.1)
    }
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Order {
    Row,
    Col,
}

impl From<Order> for Layout {
    fn from(order: Order) -> Self {
        match order {
            Order::Row => Self::RowMajor,
            Order::Col => Self::ColumnMajor,
        }
    }
}
