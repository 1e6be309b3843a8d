//! Turns the bytes of a file into ASCII-compatible text: unpacks gzip and transcodes UTF-16.

use super::error::FormatError;
use super::limits;
use encoding_rs::{Decoder, Encoding, UTF_8, UTF_16BE, UTF_16LE};
use std::cell::Cell;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::rc::Rc;

pub(super) type Stream<'a> = Box<dyn Read + 'a>;

pub(super) fn to_text<'a>(source: impl Read + 'a) -> Result<Stream<'a>, FormatError> {
    let (mut head, mut rest) = split_head(Box::new(source))?;
    // A server that compresses a .gz file again leaves two layers.
    let packed_bytes = Rc::new(Cell::new(0));
    for layer in 0..2 {
        if head.starts_with(&[0x1f, 0x8b]) {
            let mut packed: Stream = Box::new(Cursor::new(head).chain(rest));
            if layer == 0 {
                let tally = packed_bytes.clone();
                packed = Box::new(Counted::new(packed, move |bytes| tally.set(bytes)));
            }
            let decoder = flate2::read::MultiGzDecoder::new(packed);
            (head, rest) = split_head(Box::new(Unpacked { decoder, packed_bytes: packed_bytes.clone(), bytes: 0 }))?;
        }
    }
    let (encoding, mark) = Encoding::for_bom(&head).unwrap_or_else(|| (unmarked_encoding(&head), 0));
    if encoding == UTF_8 && head.iter().rev().skip_while(|&&byte| byte == 0).any(|&byte| byte == 0) {
        return Err(FormatError::Unsupported(format!("this is {}, not a pattern", binary_kind(&head))));
    }
    let bytes: Stream = Box::new(Cursor::new(head.split_off(mark)).chain(rest));
    if encoding == UTF_8 {
        return Ok(bytes);
    }
    Ok(Box::new(Transcoded { bytes: BufReader::new(bytes), decoder: encoding.new_decoder_without_bom_handling() }))
}

/// For a format that cannot be read as a stream.
pub(super) fn whole(source: impl Read, what: &str, memory_limit: u64) -> Result<Vec<u8>, FormatError> {
    let (most, mut bytes) = (limits::WHOLE_FILE_BYTES.min(memory_limit / 2), Vec::new());
    match source.take(most + 1).read_to_end(&mut bytes)? as u64 > most {
        true => {
            Err(FormatError::Unsupported(format!("{what} is larger than the limit of {}", crate::text::bytes(most))))
        }
        false => Ok(bytes),
    }
}

pub(super) fn split_head(mut stream: Stream) -> io::Result<(Vec<u8>, Stream)> {
    let mut head = Vec::new();
    stream.by_ref().take(1024).read_to_end(&mut head)?;
    Ok((head, stream))
}

/// In UTF-16 nearly every other byte of a pattern file is zero.
fn unmarked_encoding(head: &[u8]) -> &'static Encoding {
    let zeros = |first| head.iter().skip(first).step_by(2).filter(|&&byte| byte == 0).count() * 2;
    let mostly = |count| count * 4 > head.len() * 3;
    match (zeros(0), zeros(1)) {
        (0, odd) if mostly(odd) => UTF_16LE,
        (even, 0) if mostly(even) => UTF_16BE,
        _ => UTF_8,
    }
}

fn binary_kind(head: &[u8]) -> &'static str {
    match head {
        [b'P', b'K', ..] => "a zip archive within a packed file (unpack it first)",
        [0x89, b'P', b'N', b'G', ..] | [b'G', b'I', b'F', ..] | [0xff, 0xd8, ..] => {
            "an image (to open it as cells, give it an image's name)"
        }
        _ => "a binary file",
    }
}

/// Reports the total of bytes read so far.
pub(super) struct Counted<R, F> {
    source: R,
    bytes: u64,
    report: F,
}

impl<R, F: FnMut(u64)> Counted<R, F> {
    pub(super) fn new(source: R, report: F) -> Self {
        Self { source, bytes: 0, report }
    }
}

impl<R: Read, F: FnMut(u64)> Read for Counted<R, F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.source.read(buffer)?;
        self.bytes += count as u64;
        (self.report)(self.bytes);
        Ok(count)
    }
}

struct Unpacked<'a> {
    decoder: flate2::read::MultiGzDecoder<Stream<'a>>,
    packed_bytes: Rc<Cell<u64>>,
    bytes: u64,
}

impl Read for Unpacked<'_> {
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
        self.bytes += count as u64;
        let allowed = limits::UNPACKED_BYTES + limits::UNPACKED_RATIO * self.packed_bytes.get();
        if self.bytes > allowed {
            let allowed = crate::text::bytes(allowed);
            return Err(io::Error::other(format!("the gzip data unpacks to over {allowed}, the limit for its size")));
        }
        Ok(count)
    }
}

struct Transcoded<'a> {
    bytes: BufReader<Stream<'a>>,
    decoder: Decoder,
}

impl Read for Transcoded<'_> {
    /// `buffer` must have room for any one character.
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let input = self.bytes.fill_buf()?;
            if input.is_empty() {
                return Ok(0);
            }
            let (_, read, written, _) = self.decoder.decode_to_utf8(input, buffer, false);
            self.bytes.consume(read);
            if written > 0 || read == 0 {
                return Ok(written);
            }
        }
    }
}
