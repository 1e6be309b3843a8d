//! Why reading or writing failed.

use std::io;

/// Why a pattern could not be read or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FormatError {
    /// The content is damaged, unsupported or past a limit.
    #[error("line {line}: {cause}")]
    #[non_exhaustive]
    AtLine {
        /// Counted from 1.
        line: u64,
        /// What is wrong there.
        cause: String,
        /// Whether it is the rule that cannot be used.
        is_about_rule: bool,
    },
    /// The input as a whole is no pattern, or the format cannot hold this one.
    #[error("{0}")]
    Unsupported(String),
    /// The operating system refused.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// [`Progress::cancel`](crate::Progress::cancel) was called.
    #[error("cancelled")]
    Cancelled,
}
