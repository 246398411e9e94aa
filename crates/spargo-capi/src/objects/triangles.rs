//! The part of a `rocsparse_mat_info` that the triangular solves and the factorisations share.

use spargo::{Base, Dtype, SliceMut, Vector};
use spargo_dyn::Substitution;

use crate::call::Call;
use crate::status::{Result, Status};

/// The routines that share a `_clear`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Csrsv,
    Csrsm,
    Csrilu0,
    Csric0,
}

impl Family {
    /// That of the function which was called.
    pub fn of(call: &Call<'_>) -> Self {
        let named = [("csrsm", Self::Csrsm), ("csrilu0", Self::Csrilu0), ("csric0", Self::Csric0)];
        named.into_iter().find(|(name, _)| call.name.contains(name)).map_or(Self::Csrsv, |it| it.1)
    }
}

/// What an analysis is of. The triangle is named before it is transposed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Side {
    pub is_lower: bool,
    pub is_transposed: bool,
}

/// Where `csrilu0` finds its tolerance, and the value that replaces a pivot within it: each as a type and an address.
pub type Boost = [(Dtype, usize); 2];

#[derive(Default)]
pub struct Triangles {
    analyses: Vec<(Family, Side, Substitution)>,
    /// There is one from the first analysis on.
    pivot: Option<Pivot>,
    pub boost: Option<Boost>,
}

/// The first row with a bad pivot.
struct Pivot {
    /// As the analyses found it, and as queued work lowers it, on the library's own stream.
    absent: u64,
    word: Vector<u64>,
    base: Base,
}

const NO_ROW: u64 = u64::MAX;

impl Triangles {
    pub fn get(&self, family: Family, side: Side) -> Option<&Substitution> {
        self.analyses
            .iter()
            .find(|known| (known.0, known.1) == (family, side))
            .map(|known| &known.2)
    }

    /// The analyses of this side, of any family.
    pub fn of_side(&self, side: Side) -> impl Iterator<Item = &Substitution> {
        self.analyses.iter().filter(move |known| known.1 == side).map(|known| &known.2)
    }

    pub fn keep(&mut self, family: Family, side: Side, analysis: Substitution) {
        self.analyses.retain(|known| (known.0, known.1) != (family, side));
        self.analyses.push((family, side, analysis));
    }

    pub fn clear(&mut self, family: Family) {
        self.analyses.retain(|known| known.0 != family);
    }

    /// Forgets any bad pivot, in the order of the caller's stream.
    pub fn reset_pivot(&mut self, call: &Call<'_>) -> Result {
        let home = call.handle.home();
        let Some(pivot) = self.pivot.as_mut().filter(|pivot| pivot.word.device() == home) else {
            self.pivot =
                Some(Pivot::new(Vector::from_slice(home, &[NO_ROW])?, NO_ROW, Base::Zero)?);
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

    /// Takes in what an analysis found, and the base that positions now count from.
    pub fn note(&mut self, absent: Option<usize>, base: Base) {
        if let Some(pivot) = &mut self.pivot {
            (pivot.absent, pivot.base) =
                (absent.map_or(NO_ROW, |row| row as u64).min(pivot.absent), base);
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
        let Some(&Pivot { absent, base, .. }) = self.pivot.as_ref() else { return Ok(None) };
        let row = self.bad_row(call)?.as_slice().to_vec()?[0].min(absent);
        Ok((row != NO_ROW).then(|| row as usize + base as usize))
    }

    /// It shares the analyses, and has a pivot of its own.
    pub fn copy(&self) -> Result<Self> {
        let copy = |pivot: &Pivot| {
            pivot.wait_for_card()?;
            Pivot::new(
                Vector::from_slice(pivot.word.device(), &pivot.word)?,
                pivot.absent,
                pivot.base,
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
    fn new(word: Vector<u64>, absent: u64, base: Base) -> Result<Self> {
        word.device().synchronize()?;
        Ok(Self { absent, word, base })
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
