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
    /// An archive holds several patterns, and [`ReadOptions::pick`](super::ReadOptions::pick) names none.
    #[error("it holds {} patterns", names.len())]
    #[non_exhaustive]
    Several {
        /// Their paths in the archive, in the order of their numbers.
        names: Vec<String>,
    },
    /// The operating system refused.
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

    /// Says which member of an archive it is about.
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
