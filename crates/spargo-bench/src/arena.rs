//! Where a benchmark runs, and against whom.

use anyhow::Result;
use spargo::Device;

use crate::cusparse::Cusparse;

/// A device, with the peer that runs there, if one does.
pub struct Arena {
    /// Where the operations run.
    pub device: Device,
    pub(crate) cusparse: Option<Cusparse>,
}

impl Arena {
    /// With no peer.
    pub fn alone(device: Device) -> Self {
        Self { device, cusparse: None }
    }

    /// With cuSPARSE, if the device is an NVIDIA card.
    pub fn with_peer(device: Device) -> Result<Self> {
        Ok(Self { cusparse: Cusparse::open(&device)?, device })
    }

    /// The peer's name and version.
    pub fn peer(&self) -> Option<String> {
        self.cusparse.as_ref().map(ToString::to_string)
    }
}
