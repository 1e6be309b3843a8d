//! Reads and writes pattern files.
//!
//! A [`Document`] is what a file holds: the cells, the rule, the generation and the [`Notes`]. [`read()`] and [`open`]
//! make one from any supported format, which they detect from the content. [`ReadOptions`] sets the memory limit and
//! says where rules are found. [`write()`] and [`save`] write a document in a [`Format`], and [`losses`] tells in
//! advance what that format cannot hold. All of them fail with a [`FormatError`].
//!
//! Reading has five stages. `decode` decompresses and transcodes the bytes, `lines` splits the text, and `detect`
//! chooses the format. The module for that format then reads the cells, with a `Reader` that collects the notes and the
//! rule. Finally `tail` reads whatever follows the cells, such as a rule table or further patterns.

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

pub(crate) use cells::for_each_run;
pub use document::{Document, Notes};
pub use error::FormatError;
pub use options::ReadOptions;
pub use read::{open, read};
pub(crate) use rle::framed_text as framed_rle;
pub(crate) use write::write_packed_or_plain;
pub use write::{Format, losses, save, write};
