//! What a file may claim. `docs/formats.md` lists these.

/// Gzipped or zipped input may unpack to this many bytes, plus [`UNPACKED_RATIO`] times its own size.
pub(crate) const UNPACKED_BYTES: u64 = 256 << 20;
pub(crate) const UNPACKED_RATIO: u64 = 100;
/// For all comments together, and for one line outside run-length encoded cells.
pub(crate) const TEXT_BYTES: usize = 4 << 20;
pub(crate) const MACROCELL_DEPTH: u32 = 1024;
/// Live cells in a format that lists them all.
pub(crate) const CELLS: u64 = 1 << 34;
/// Squares of 64x64 cells with something in them, in such a format.
pub(crate) const TILES: u64 = 5_000_000;
/// The width and height of a pattern in such a format.
pub(crate) const EXTENT: i64 = 1 << 60;
/// The cells of a plaintext picture that we write, dead ones included.
pub(crate) const PICTURE_CELLS: u64 = 1 << 32;
/// A zip archive or an image, which is held in memory whole.
pub(crate) const WHOLE_FILE_BYTES: u64 = 1 << 30;
pub(crate) const IMAGE_PIXELS: u64 = 1 << 28;
/// In one text, or files in one archive.
pub(crate) const PATTERNS: usize = 20_000;
/// The comments that can lead a later pattern in one text.
pub(crate) const PREAMBLE_LINES: usize = 10_000;
/// All the rules that come with a pattern.
pub(crate) const RULE_BYTES: u64 = 128 << 20;
/// Squares of 64x64 in all of LifeViewer's pastes together.
pub(crate) const PASTED_TILES: u64 = 100_000;
