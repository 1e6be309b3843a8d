//! Pattern files: one reader that detects the format by content, and a writer for each format.

pub(crate) mod apgcode;
mod archive;
#[cfg(test)]
mod bundle_tests;
mod cells;
mod decode;
mod detect;
mod document;
mod error;
pub(crate) mod hashsoup;
mod image;
mod life;
pub(crate) mod limits;
mod lines;
mod macrocell;
mod mcell;
mod options;
mod origins;
mod output;
mod plaintext;
mod read;
mod reader;
mod rle;
mod rule_text;
mod runs;
mod tail;
#[cfg(test)]
mod tests;
pub(crate) mod viewer;
mod write;

pub use document::{Document, Notes};
pub use error::FormatError;
pub use options::ReadOptions;
pub use read::{open, read};
pub(crate) use write::write_packed_or_plain;
pub use write::{Format, losses, save, write};
