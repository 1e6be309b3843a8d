//! Turns the bytes of a file into ASCII-compatible text: decompresses gzip and transcodes UTF-16.

use super::error::FormatError;
use super::limits;
use crate::text;
use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;
use std::cell::Cell;
use std::io::{self, Cursor, Read};
use std::rc::Rc;

pub(super) type Stream<'a> = Box<dyn Read + 'a>;

/// This many bytes at the start of a file are enough to tell what kind of file it is.
const HEAD_BYTES: u64 = 1024;
const GZIP_SIGNATURE: [u8; 2] = [0x1f, 0x8b];

pub(super) fn to_text<'a>(source: impl Read + 'a) -> Result<Stream<'a>, FormatError> {
    let (head, bytes) = peek(decompress(Box::new(source))?)?;
    // Text that is not UTF-16 passes through unchanged, because its comments may be in a legacy encoding.
    let transcoded = DecodeReaderBytesBuilder::new()
        .encoding(utf16_without_mark(&head))
        .utf8_passthru(true)
        .strip_bom(true)
        .build(bytes);
    let (head, text) = peek(Box::new(transcoded))?;
    // Text may be padded with zeros at its end, but has none before that.
    if head.iter().rev().skip_while(|&&byte| byte == 0).any(|&byte| byte == 0) {
        return Err(FormatError::Unsupported(format!("this is {}, not a pattern", binary_kind(&head))));
    }
    Ok(text)
}

/// Removes up to two layers of gzip. There are two when a server has compressed a `.gz` file again.
fn decompress(source: Stream) -> io::Result<Stream> {
    let (head, source) = peek(source)?;
    if !head.starts_with(&GZIP_SIGNATURE) {
        return Ok(source);
    }
    let compressed_bytes = Rc::new(Cell::new(0));
    let counter = compressed_bytes.clone();
    let counted = Box::new(CountingReader::new(source, move |bytes| counter.set(bytes)));
    let (head, inner) = peek(Box::new(GzipReader::new(counted, compressed_bytes.clone())))?;
    if !head.starts_with(&GZIP_SIGNATURE) {
        return Ok(inner);
    }
    Ok(Box::new(GzipReader::new(inner, compressed_bytes)))
}

/// Reads a whole file into memory, for a format that cannot be read as a stream. `what` names it in an error.
pub(super) fn read_all(source: impl Read, what: &str, memory_limit: u64) -> Result<Vec<u8>, FormatError> {
    let max_bytes = limits::WHOLE_FILE_BYTES.min(memory_limit / 2);
    let mut bytes = Vec::new();
    source.take(max_bytes + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > max_bytes {
        let limit = text::bytes(max_bytes);
        return Err(FormatError::Unsupported(format!("{what} is larger than the limit of {limit}")));
    }
    Ok(bytes)
}

/// Returns the first bytes of a stream, and a stream that still begins with them.
pub(super) fn peek(mut stream: Stream) -> io::Result<(Vec<u8>, Stream)> {
    let mut head = Vec::new();
    stream.by_ref().take(HEAD_BYTES).read_to_end(&mut head)?;
    Ok((head.clone(), Box::new(Cursor::new(head).chain(stream))))
}

/// Recognises UTF-16 that has no byte-order mark, which encoding_rs_io cannot do. Patterns are mostly ASCII, so nearly
/// every second byte is zero.
fn utf16_without_mark(head: &[u8]) -> Option<&'static Encoding> {
    let zeros_from = |first| head.iter().skip(first).step_by(2).filter(|&&byte| byte == 0).count();
    let three_quarters_of_the_characters = head.len() * 3 / 8;
    match (zeros_from(0), zeros_from(1)) {
        (0, odd) if odd > three_quarters_of_the_characters => Some(UTF_16LE),
        (even, 0) if even > three_quarters_of_the_characters => Some(UTF_16BE),
        _ => None,
    }
}

fn binary_kind(head: &[u8]) -> &'static str {
    match head {
        [b'P', b'K', ..] => "a zip archive inside another compressed file (unpack it first)",
        [0x89, b'P', b'N', b'G', ..] | [b'G', b'I', b'F', ..] | [0xff, 0xd8, ..] => {
            "an image (to open it as cells, give it an image extension such as .png)"
        }
        _ => "a binary file",
    }
}

/// Calls `report` after each read with the total number of bytes read so far.
pub(super) struct CountingReader<R, F> {
    source: R,
    bytes: u64,
    report: F,
}

impl<R, F: FnMut(u64)> CountingReader<R, F> {
    pub(super) fn new(source: R, report: F) -> Self {
        Self { source, bytes: 0, report }
    }
}

impl<R: Read, F: FnMut(u64)> Read for CountingReader<R, F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.source.read(buffer)?;
        self.bytes += count as u64;
        (self.report)(self.bytes);
        Ok(count)
    }
}

/// Decompresses gzip, and fails once the output is too large for the amount of the file that has been read.
struct GzipReader<'a> {
    decoder: MultiGzDecoder<Stream<'a>>,
    compressed_bytes: Rc<Cell<u64>>,
    output_bytes: u64,
}

impl<'a> GzipReader<'a> {
    fn new(source: Stream<'a>, compressed_bytes: Rc<Cell<u64>>) -> Self {
        Self { decoder: MultiGzDecoder::new(source), compressed_bytes, output_bytes: 0 }
    }
}

impl Read for GzipReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.decoder.read(buffer).map_err(|error| match error.kind() {
            io::ErrorKind::UnexpectedEof => {
                io::Error::other("the gzip data is cut short; the download may be incomplete")
            }
            io::ErrorKind::InvalidInput | io::ErrorKind::InvalidData => {
                io::Error::other(format!("the gzip data is damaged: {error}"))
            }
            _ => error,
        })?;
        self.output_bytes += count as u64;
        let allowed = limits::UNPACKED_BYTES + limits::UNPACKED_RATIO * self.compressed_bytes.get();
        if self.output_bytes > allowed {
            let allowed = text::bytes(allowed);
            return Err(io::Error::other(format!("the gzip data unpacks to over {allowed}, the limit for its size")));
        }
        Ok(count)
    }
}
