//! New numbers for the columns of a power-law matrix, the most used first, so that their items of x
//! share cache lines. Each product starts by copying x into that order.

use crate::base::{Index, Indices, Result, Scalar};
use crate::cpu::memory;
use crate::cpu::split::{self, GRAIN};
use crate::format::Rows;

/// With fewer entries than this for each column, the copy would cost more than it saves.
const MIN_ENTRIES_PER_COLUMN: usize = 4;

pub struct Labels {
    /// The column that each label stands for. Unused columns have none.
    columns: Vec<u32>,
}

impl Labels {
    /// Gives each column's label too, if an eighth of the columns hold two thirds of the entries.
    pub fn of<X: Indices>(a: Rows<'_, X>, cols: usize) -> Result<Option<(Self, Vec<u32>)>> {
        if cols > a.columns.len() / MIN_ENTRIES_PER_COLUMN {
            return Ok(None);
        }
        let mut uses = memory::zeroed::<u32>(cols)?;
        for column in a.columns {
            let uses = &mut uses[column.to_usize() - a.base];
            *uses = uses.saturating_add(1);
        }

        // Columns whose uses have equally many binary digits form a class, and keep their order in it.
        let class = |uses: u32| uses.leading_zeros() as usize;
        let (mut members, mut served) = ([0; 33], [0; 33]);
        for &uses in &uses {
            members[class(uses)] += 1;
            served[class(uses)] += uses as usize;
        }
        let mut next = members;
        split::counts_to_starts(&mut next);
        let is_hot = |class: &usize| next[*class] + members[*class] <= cols / 8;
        if 3 * (0..33).filter(is_hot).map(|class| served[class]).sum::<usize>()
            < 2 * served.iter().sum::<usize>()
        {
            return Ok(None);
        }

        let (mut columns, mut labels) = (memory::zeroed(cols)?, uses);
        for (column, label) in labels.iter_mut().enumerate() {
            let next = &mut next[class(*label)];
            (columns[*next], *label) = (column as u32, *next as u32);
            *next += 1;
        }
        columns.truncate(cols - members[32]);
        Ok(Some((Self { columns }, labels)))
    }

    /// x by label.
    pub fn arrange<'a, T: Scalar>(&self, x: &[T], room: &'a mut [T]) -> &'a [T] {
        split::in_pieces(room, GRAIN, &|first, items| {
            items
                .iter_mut()
                .zip(&self.columns[first..])
                .for_each(|(item, &column)| *item = x[column as usize]);
        });
        room
    }

    pub fn column(&self, label: usize) -> usize {
        self.columns[label] as usize
    }

    pub fn len(&self) -> usize {
        self.columns.len()
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.columns[..])
    }
}
