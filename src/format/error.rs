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
        /// The line number, counted from 1.
        line: u64,
        /// What is wrong on that line.
        cause: String,
        /// Whether the problem is the file's rule, and not its cells.
        is_about_rule: bool,
    },
    /// The input as a whole is not a pattern, or the format cannot hold this pattern.
    #[error("{0}")]
    Unsupported(String),
    /// An archive holds several patterns, and [`ReadOptions::pick`](super::ReadOptions::pick) names none.
    #[error("it holds {} patterns", names.len())]
    #[non_exhaustive]
    Several {
        /// Their paths in the archive, in the order of their numbers.
        names: Vec<String>,
    },
    /// The operating system reported an error.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// [`Progress::cancel`](crate::Progress::cancel) was called.
    #[error("cancelled")]
    Cancelled,
}

impl FormatError {
    /// Reports an error that is about the whole input. The public API describes such causes as text.
    pub(super) fn unsupported(cause: impl ToString) -> Self {
        Self::Unsupported(cause.to_string())
    }

    /// Adds the name of the archive member that the error is about.
    pub(super) fn within(self, member: &str) -> Self {
        match self {
            Self::AtLine { line, cause, is_about_rule } => {
                Self::AtLine { line, cause: format!("{cause} (in {member})"), is_about_rule }
            }
            Self::Unsupported(cause) => Self::Unsupported(format!("{member}: {cause}")),
            other => other,
        }
    }
}
