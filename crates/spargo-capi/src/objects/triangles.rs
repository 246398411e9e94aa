//! The part of a `rocsparse_mat_info` that the triangular solves and the factorisations share.

use std::sync::Arc;

use spargo::{Base, Dtype, SliceMut, Vector};
use spargo_dyn::Substitution;

use crate::call::Call;
use crate::status::{Result, Status};
use crate::stored::{Rows, Stored};

/// The routines that share a `_clear`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Family {
    pub task: Task,
    has_blocks: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Task {
    Vector,
    Matrix,
    Lu,
    Cholesky,
}

impl Family {
    /// That of the function which was called.
    pub fn of(call: &Call<'_>) -> Self {
        let name = &call.name["rocsparse_".len()..];
        let named = [("sv", Task::Vector), ("ilu0", Task::Lu), ("ic0", Task::Cholesky)];
        let task = named.into_iter().find(|it| name.contains(it.0)).map_or(Task::Matrix, |it| it.1);
        Self { task, has_blocks: name.contains("bsr") }
    }
}

/// The analysis of a triangle of a caller's matrix.
pub struct Analysis {
    /// First, since dropping it waits for the work that reads the entries.
    pub substitution: Substitution,
    /// The matrix's pattern by single entries.
    pub entries: Rows,
    pub source: Stored,
}

/// What an analysis is of. The triangle is named before it is transposed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Side {
    pub is_lower: bool,
    pub is_transposed: bool,
}

/// Where `csrilu0` or `bsrilu0` finds its tolerance, and the value that replaces a pivot within it: each as a type and an address.
pub type Boost = [(Dtype, usize); 2];

#[derive(Default)]
pub struct Triangles {
    analyses: Vec<(Family, Side, Arc<Analysis>)>,
    /// There is one from the first analysis on.
    pivot: Option<Pivot>,
    pub boost: Option<Boost>,
}

/// The first row with a bad pivot.
struct Pivot {
    /// As the analyses found it, and as queued work lowers it, on the library's own stream.
    absent: u64,
    word: Vector<u64>,
    numbering: Numbering,
}

/// What positions count from, and the rows that make one of them.
type Numbering = (Base, usize);

const NO_ROW: u64 = u64::MAX;

impl Triangles {
    pub fn get(&self, family: Family, side: Side) -> Option<&Arc<Analysis>> {
        self.analyses
            .iter()
            .find(|known| (known.0, known.1) == (family, side))
            .map(|known| &known.2)
    }

    /// The analyses of this side, of any family.
    pub fn of_side(&self, side: Side) -> impl Iterator<Item = &Arc<Analysis>> {
        self.analyses.iter().filter(move |known| known.1 == side).map(|known| &known.2)
    }

    pub fn keep(&mut self, family: Family, side: Side, analysis: Arc<Analysis>) {
        self.analyses.retain(|known| (known.0, known.1) != (family, side));
        self.analyses.push((family, side, analysis));
    }

    pub fn clear_all(&mut self) {
        self.analyses.clear();
    }

    pub fn clear(&mut self, family: Family) {
        self.analyses.retain(|known| known.0 != family);
    }

    /// Forgets any bad pivot, in the order of the caller's stream.
    pub fn reset_pivot(&mut self, call: &Call<'_>) -> Result {
        let home = call.handle.home();
        let Some(pivot) = self.pivot.as_mut().filter(|pivot| pivot.word.device() == home) else {
            self.pivot =
                Some(Pivot::new(Vector::from_slice(home, &[NO_ROW])?, NO_ROW, (Base::Zero, 1))?);
            return Ok(());
        };
        pivot.absent = NO_ROW;
        match call.device().as_gpu() {
            Some(gpu) => {
                // SAFETY: the word is ours, and on this card.
                unsafe { gpu.fill(pivot.word.as_slice().as_ptr().addr() as u64, u8::MAX, 8) }?
            }
            None => pivot.word.as_mut_slice().copy_from(&[NO_ROW])?,
        }
        Ok(())
    }

    /// Takes in what an analysis found, and how positions are now numbered.
    pub fn note(&mut self, absent: Option<usize>, numbering: Numbering) {
        if let Some(pivot) = &mut self.pivot {
            (pivot.absent, pivot.numbering) =
                (absent.map_or(NO_ROW, |row| row as u64).min(pivot.absent), numbering);
        }
    }

    /// The word that work on the caller's stream lowers to a bad row.
    pub fn bad_row<'a>(&'a mut self, call: &Call<'a>) -> Result<SliceMut<'a, u64>> {
        let word = self
            .pivot
            .as_mut()
            .map(|pivot| &mut pivot.word)
            .filter(|word| word.device() == call.handle.home());
        let Some(word) = word else {
            return Err(
                Status::InvalidPointer.because("info was not analysed on this handle's device")
            );
        };
        // SAFETY: the word is on this card, and is not freed before the card's work ends.
        Ok(unsafe { SliceMut::from_raw_parts(call.device(), word.as_mut_slice().as_mut_ptr(), 1) })
    }

    /// Waits for the position of the first bad pivot.
    pub fn position(&mut self, call: &Call<'_>) -> Result<Option<usize>> {
        let Some(&Pivot { absent, numbering: (base, block), .. }) = self.pivot.as_ref() else {
            return Ok(None);
        };
        let row = self.bad_row(call)?.as_slice().to_vec()?[0].min(absent);
        Ok((row != NO_ROW).then(|| row as usize / block + base as usize))
    }

    /// It shares the analyses, and has a pivot of its own.
    pub fn copy(&self) -> Result<Self> {
        let copy = |pivot: &Pivot| {
            pivot.wait_for_card()?;
            Pivot::new(
                Vector::from_slice(pivot.word.device(), &pivot.word)?,
                pivot.absent,
                pivot.numbering,
            )
        };
        Ok(Self {
            analyses: self.analyses.clone(),
            pivot: self.pivot.as_ref().map(copy).transpose()?,
            boost: self.boost,
        })
    }
}

impl Pivot {
    /// It waits, so that any stream can use the word.
    fn new(word: Vector<u64>, absent: u64, numbering: Numbering) -> Result<Self> {
        word.device().synchronize()?;
        Ok(Self { absent, word, numbering })
    }

    fn wait_for_card(&self) -> Result {
        Ok(self.word.device().as_gpu().map_or(Ok(()), |gpu| gpu.synchronize_card())?)
    }
}

impl Drop for Pivot {
    fn drop(&mut self) {
        // It fails only on a lost card, which runs nothing more.
        let _ = self.wait_for_card();
    }
}
