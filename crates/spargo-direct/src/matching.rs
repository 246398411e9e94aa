//! Whether a pattern leaves room for a matrix that is not singular.
//!
//! It does if each row can be given a column of its own among its entries. Rows take their diagonal
//! or any free column. The rest search for chains of rows that can each give way to the one before,
//! in the phases of Pothen and Fan: within a phase no row is visited twice.

use crate::{Fault, Result, copied, filled, room_for};

const FREE: usize = usize::MAX;

/// Fails with a row that is left without a column.
pub fn check(offsets: &[usize], columns: &[usize]) -> Result<()> {
    let n = offsets.len() - 1;
    let row_of = |row: usize| &columns[offsets[row]..offsets[row + 1]];
    let (mut owners, mut waiting) = (filled(n, FREE)?, room_for(n)?);
    for (row, owner) in owners.iter_mut().enumerate() {
        match row_of(row).binary_search(&row) {
            Ok(_) => *owner = row,
            Err(_) => waiting.push(row),
        }
    }
    // A column never becomes free again, so each row looks for a free one just once over.
    let (mut unseen, mut visited) = (copied(offsets)?, filled(n, 0)?);
    // The rows of a chain, each with the number of its entries tried, and the last column tried.
    let mut chain: Vec<(usize, usize, usize)> = room_for(n)?;
    let mut phase = 0_usize;
    while let Some(&first) = waiting.first() {
        phase += 1;
        waiting.retain(|&root| {
            chain.push((root, 0, FREE));
            while let Some((row, tried, column)) = chain.last_mut() {
                let (entries, end) = (row_of(*row), offsets[*row + 1]);
                let free = (unseen[*row]..end).find(|&at| owners[columns[at]] == FREE);
                unseen[*row] = free.unwrap_or(end);
                if let Some(at) = free {
                    *column = columns[at];
                    chain.drain(..).for_each(|(row, _, column)| owners[column] = row);
                    return false;
                }
                if *tried == entries.len() {
                    chain.pop();
                    continue;
                }
                // Phases scan in opposite directions, so that none repeats the last one's detours.
                *column = entries[if phase % 2 == 1 { *tried } else { entries.len() - 1 - *tried }];
                *tried += 1;
                let owner = owners[*column];
                if std::mem::replace(&mut visited[owner], phase) != phase {
                    chain.push((owner, 0, FREE));
                }
            }
            true
        });
        // Nothing stood in the way of a phase's first search.
        if waiting.first() == Some(&first) {
            return Err(Fault::StructurallySingular(first));
        }
    }
    Ok(())
}
