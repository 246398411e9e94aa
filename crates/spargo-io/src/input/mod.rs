//! What every format's parser works with: the options and limits of one read, its streams, and its result.

mod contents;
mod job;
pub mod limits;
mod numbering;
mod share;
pub mod streams;

pub use self::contents::Contents;
pub use self::job::{Column, Job, Options};
pub use self::limits::Limits;
pub use self::numbering::Numbering;
pub use self::share::Share;
pub use self::streams::fill;
