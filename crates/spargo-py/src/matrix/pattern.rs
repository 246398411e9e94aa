//! Patterns of either index width, with the plans that have been made for them.

use std::any::Any;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use spargo::{Base, Device, Dtype, I32, I64, Index, Indices, Op, Result, Slice, Structure, Vector};

pub struct Pattern {
    narrow: Option<spargo::Pattern<I32>>,
    /// For a narrow pattern, a copy that is made when a result or another operand needs it.
    wide: OnceLock<spargo::Pattern<I64>>,
    /// The plans that no thread is using. It is locked only under the GIL, so a fork never copies
    /// it locked.
    idle: Mutex<Vec<(Purpose, Plan)>>,
}

/// The products that a plan serves.
pub type Purpose = (Dtype, Op, Structure);

/// One of the library's plans, of any types.
pub type Plan = Box<dyn Any + Send>;

impl Pattern {
    pub fn is_wide(&self) -> bool {
        self.narrow.is_none()
    }

    pub fn to_device(&self, device: &Device) -> Result<Arc<Self>> {
        Ok(match &self.narrow {
            Some(narrow) => I32::erase(narrow.to_device(device)?),
            None => I64::erase(I64::of(self)?.to_device(device)?),
        })
    }

    /// Takes a plan out while it runs, so that threads neither share its scratch nor wait for each other.
    pub fn take_plan(&self, purpose: Purpose) -> Option<Plan> {
        let mut idle = self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let at = idle.iter().position(|(served, _)| *served == purpose)?;
        Some(idle.swap_remove(at).1)
    }

    pub fn return_plan(&self, purpose: Purpose, plan: Plan) {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner).push((purpose, plan));
    }
}

/// One of the two index widths.
pub trait Width: Indices {
    fn erase(pattern: spargo::Pattern<Self>) -> Arc<Pattern>;
    /// The pattern in this width, which is at least its own.
    fn of(pattern: &Pattern) -> Result<&spargo::Pattern<Self>>;
}

impl Width for I32 {
    fn erase(pattern: spargo::Pattern<Self>) -> Arc<Pattern> {
        Arc::new(Pattern { narrow: Some(pattern), wide: OnceLock::new(), idle: Mutex::default() })
    }

    fn of(pattern: &Pattern) -> Result<&spargo::Pattern<Self>> {
        Ok(pattern.narrow.as_ref().expect("a wide pattern is never narrowed"))
    }
}

impl Width for I64 {
    fn erase(pattern: spargo::Pattern<Self>) -> Arc<Pattern> {
        Arc::new(Pattern { narrow: None, wide: pattern.into(), idle: Mutex::default() })
    }

    fn of(pattern: &Pattern) -> Result<&spargo::Pattern<Self>> {
        if let Some(wide) = pattern.wide.get() {
            return Ok(wide);
        }
        let narrow = I32::of(pattern)?;
        let (offsets, columns) = (widened(narrow.offsets())?, widened(narrow.columns())?);
        let wide = spargo::Pattern::new(narrow.shape(), Base::Zero, offsets, columns)?;
        let wide = wide.to_device(narrow.device())?;
        Ok(pattern.wide.get_or_init(|| wide))
    }
}

fn widened(indices: Slice<'_, impl Index>) -> Result<Vector<i64>> {
    let mut wide = spargo::internal::zeroed::<i64>(indices.len())?;
    wide.iter_mut().zip(indices.to_vec()?).for_each(|(wide, narrow)| *wide = narrow.into());
    Ok(wide.into())
}

/// Runs `work` on narrow indices if it may, and on wide ones if it must: it is told which.
pub fn widening<R>(is_wide: bool, work: impl Fn(bool) -> Result<R>) -> Result<R> {
    match work(is_wide) {
        Err(spargo::Error::IndexOverflow { wider: Some(_), .. }) if !is_wide => work(true),
        result => result,
    }
}
