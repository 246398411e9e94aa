//! What a benchmark finds.

use serde_json::{Map, Value};

/// One way of doing one job on one matrix.
pub struct Measurement {
    /// Which way: `plan`, `no plan`. Ratios are averaged for each.
    pub case: String,
    /// Our time.
    pub seconds: f64,
    /// The plain inputs and outputs, each counted once.
    pub bytes: usize,
    /// The time of cuSPARSE's best way.
    pub peer_seconds: Option<f64>,
    /// More facts, in words.
    pub remark: String,
    /// The same by name, for JSON.
    pub details: Map<String, Value>,
}

impl Measurement {
    pub(crate) fn new(
        case: impl Into<String>,
        seconds: f64,
        bytes: usize,
        peer_seconds: Option<f64>,
    ) -> Self {
        Self {
            case: case.into(),
            seconds,
            bytes,
            peer_seconds,
            remark: String::new(),
            details: Map::new(),
        }
    }

    /// How many times as fast as the peer we are.
    pub fn ratio(&self) -> Option<f64> {
        self.peer_seconds.map(|peer| peer / self.seconds)
    }
}
