//! Why a launch failed.

/// A place in a kernel's code: the return address of its call to a hook.
pub(crate) type Site = usize;

pub(crate) struct Fault {
    pub(crate) what: String,
    /// The threads involved, and where each stands.
    pub(crate) threads: Vec<(usize, Site)>,
}

impl Fault {
    pub(crate) fn in_block(self, index: u32) -> Self {
        Self { what: format!("block {index}: {}", self.what), ..self }
    }

    /// A report, in which `locate` turns sites into source lines.
    pub(crate) fn report(&self, locate: impl Fn(Site) -> String) -> String {
        let place = |&(thread, site)| format!("\n  thread {thread} is at {}", locate(site));
        self.what.clone() + &self.threads.iter().map(place).collect::<String>()
    }
}
