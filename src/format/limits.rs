//! The limits that protect the readers from huge or malicious files. `docs/formats.md` lists them.

/// Gzipped or zipped input may unpack to this many bytes, plus [`UNPACKED_RATIO`] times its own size.
pub(crate) const UNPACKED_BYTES: u64 = 256 << 20;
pub(crate) const UNPACKED_RATIO: u64 = 100;
/// The size of all comments together, and of any one line that is not run-length encoded cells.
pub(crate) const TEXT_BYTES: usize = 4 << 20;
pub(crate) const MACROCELL_DEPTH: u32 = 1024;
/// The number of live cells, in any format except macrocell.
pub(crate) const CELLS: u64 = 1 << 34;
/// The number of non-empty 64x64 tiles, in any format except macrocell.
pub(crate) const TILES: u64 = 5_000_000;
/// The width and the height of a pattern, in any format except macrocell.
pub(crate) const EXTENT: i64 = 1 << 60;
/// The number of cells, live or dead, in a plaintext file that we write.
pub(crate) const PICTURE_CELLS: u64 = 1 << 32;
/// The size of a zip archive or an image, which has to be read into memory whole.
pub(crate) const WHOLE_FILE_BYTES: u64 = 1 << 30;
pub(crate) const IMAGE_PIXELS: u64 = 1 << 28;
/// The number of patterns in one text, or of files in one archive.
pub(crate) const PATTERNS: usize = 20_000;
/// The number of comment lines above a pattern that is not the first in its text.
pub(crate) const PREAMBLE_LINES: usize = 10_000;
/// The total size of the rules that come with a pattern.
pub(crate) const RULE_BYTES: u64 = 128 << 20;
/// The number of 64x64 tiles in all of LifeViewer's `PASTE` commands together.
pub(crate) const PASTED_TILES: u64 = 100_000;
/// The neighbours that may be read in order to evolve LifeViewer's pastes.
pub(super) const PASTE_EVOLUTION_WORK: u64 = 20_000_000;
