//! Indices in 32 bits for as long as they fit.

use spargo::Index;

use crate::{Result, memory};

pub enum Integers {
    Narrow(Vec<i32>),
    Wide(Vec<i64>),
}

impl Integers {
    pub fn with_capacity(capacity: usize) -> Result<Self> {
        memory::with_capacity(capacity).map(Self::Narrow)
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Narrow(items) => items.len(),
            Self::Wide(items) => items.len(),
        }
    }

    pub fn get(&self, at: usize) -> i64 {
        match self {
            Self::Narrow(items) => items[at].into(),
            Self::Wide(items) => items[at],
        }
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = i64> + Clone {
        (0..self.len()).map(|at| self.get(at))
    }

    pub fn extend(&mut self, more: impl ExactSizeIterator<Item = i64> + Clone) -> Result<()> {
        let fits = more.clone().fold(true, |fits, item| fits & i32::try_from(item).is_ok());
        match self {
            Self::Narrow(items) if fits => {
                memory::reserve(items, more.len())?;
                items.extend(more.map(|item| item as i32));
            }
            Self::Narrow(items) => {
                let mut wide =
                    memory::with_capacity(items.capacity().max(items.len() + more.len()))?;
                wide.extend(items.iter().map(|&item| i64::from(item)).chain(more));
                *self = Self::Wide(wide);
            }
            Self::Wide(items) => {
                memory::reserve(items, more.len())?;
                items.extend(more);
            }
        }
        Ok(())
    }

    pub fn push(&mut self, item: usize) -> Result<()> {
        self.extend(std::iter::once(item as i64))
    }

    pub fn truncate(&mut self, len: usize) {
        match self {
            Self::Narrow(items) => items.truncate(len),
            Self::Wide(items) => items.truncate(len),
        }
    }

    /// Adds `step`, to change what the indices count from. The results fit their type.
    pub fn shift(&mut self, step: i32) {
        match self {
            Self::Narrow(items) => items.iter_mut().for_each(|item| *item += step),
            Self::Wide(items) => items.iter_mut().for_each(|item| *item += i64::from(step)),
        }
    }

    /// The items as `I`, which they all fit. Nothing is copied if they have that type.
    pub fn into_vec<I: Index>(self) -> Result<Vec<I>> {
        match self {
            Self::Narrow(items) if size_of::<I>() == 4 => Ok(bytemuck::cast_vec(items)),
            Self::Wide(items) if size_of::<I>() == 8 => Ok(bytemuck::cast_vec(items)),
            other => {
                let mut items = memory::with_capacity(other.len())?;
                items.extend(other.iter().map(|item| I::from_usize(item as usize)));
                Ok(items)
            }
        }
    }
}
