//! Dense matrices in any layout, with gaps that nothing may write.

use fastrand::Rng;

use super::{any_layout, real};
use crate::{DenseView, DenseViewMut, Device, Layout, Scalar, Vector};

/// What lies around and between a matrix's lines.
const GAP: i32 = 77;

/// A dense matrix somewhere inside an allocation.
pub struct Placed<T> {
    shape: (usize, usize),
    layout: Layout,
    leading: usize,
    first: usize,
    items: Vector<T>,
}

impl<T: Scalar> Placed<T> {
    /// Places row-major `items` in any layout. Half of the time no line is aligned.
    pub fn anyhow(rng: &mut Rng, device: &Device, shape: (usize, usize), items: &[T]) -> Self {
        let gap = rng.choice([0, 4, 1, 3]).unwrap();
        Self::new(device, shape, any_layout(rng), gap, items)
    }

    /// Places row-major `items` with `gap` others before each line.
    pub fn new(
        device: &Device,
        shape: (usize, usize),
        layout: Layout,
        gap: usize,
        items: &[T],
    ) -> Self {
        let (lines, length) = if layout == Layout::RowMajor { shape } else { (shape.1, shape.0) };
        let mut placed =
            Self { shape, layout, leading: length + gap, first: gap, items: Vec::new().into() };
        let mut all = vec![real(GAP); gap + lines * placed.leading];
        placed.places().zip(items).for_each(|(place, &item)| all[place] = item);
        placed.items = Vector::from_slice(device, &all).unwrap();
        placed
    }

    fn places(&self) -> impl Iterator<Item = usize> {
        let (down, across) =
            if self.layout == Layout::RowMajor { (self.leading, 1) } else { (1, self.leading) };
        let (rows, cols) = self.shape;
        (0..rows * cols).map(move |at| self.first + at / cols * down + at % cols * across)
    }

    pub fn view(&self) -> DenseView<'_, T> {
        let items = self.items.as_slice().slice(self.first..self.items.len());
        DenseView::strided(self.shape, self.layout, self.leading, items).unwrap()
    }

    pub fn view_mut(&mut self) -> DenseViewMut<'_, T> {
        let own = self.first..self.items.len();
        DenseViewMut::strided(
            self.shape,
            self.layout,
            self.leading,
            self.items.as_mut_slice().slice(own),
        )
        .unwrap()
    }

    /// The items by rows. Asserts that the gaps are as they were.
    pub fn items(&self) -> Vec<T> {
        let mut all = self.items.to_vec().unwrap();
        let own =
            self.places().map(|place| std::mem::replace(&mut all[place], real(GAP))).collect();
        assert!(all.iter().all(|&item| item == real(GAP)), "a gap was written");
        own
    }
}

/// The items of a matrix by rows.
pub fn by_rows<T: Scalar>(dense: &crate::Dense<T>) -> Vec<T> {
    let (items, (rows, cols)) = (dense.values().to_vec().unwrap(), dense.shape());
    let is_row_major = dense.layout() == Layout::RowMajor;
    (0..rows * cols)
        .map(|at| items[if is_row_major { at } else { at % cols * rows + at / cols }])
        .collect()
}

/// Shapes that are empty, thin, and no multiple of a tile.
pub const DENSE_SHAPES: [(usize, usize); 9] =
    [(0, 3), (3, 0), (1, 1), (1, 4500), (4500, 1), (900, 3), (5, 700), (64, 64), (301, 233)];
