//! What every format's parser works with: the options and limits of one read, its streams, and its result.

mod contents;
mod job;
pub mod limits;
mod share;
pub mod streams;

pub use self::contents::Contents;
pub use self::job::{Job, Options};
pub use self::limits::Limits;
pub use self::share::Share;
pub use self::streams::fill;
