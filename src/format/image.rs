//! PNG, GIF, BMP and JPEG images as patterns: a dark pixel is a live cell.

use super::document::Document;
use super::error::FormatError;
use super::lines::{Line, Lines};
use super::options::ReadOptions;
use super::reader::Reader;
use super::{decode, limits, rle};
use crate::text;
use image::{GrayAlphaImage, ImageDecoder, ImageFormat, ImageReader};
use std::io::{Cursor, Read};

/// Each pixel takes up to eight bytes in the decoded image, and two in its greyscale copy.
const MAX_BYTES_PER_PIXEL: u64 = 10;

fn format_of(head: &[u8]) -> Option<ImageFormat> {
    // Text can begin with "BM" as a bitmap does, but text contains no zero bytes.
    image::guess_format(head).ok().filter(|format| format.reading_enabled() && head.contains(&0))
}

pub(super) fn has_signature(head: &[u8]) -> bool {
    format_of(head).is_some()
}

/// Why an image could not be decoded.
#[derive(Debug, thiserror::Error)]
enum ImageError {
    #[error("this is not a PNG, GIF, BMP or JPEG image")]
    UnknownFormat,
    #[error("cannot read the image: {0}")]
    Undecodable(#[from] image::ImageError),
    #[error("an image of {width} by {height} has more than the limit of {} pixels", text::grouped(*limit))]
    TooManyPixels { width: u32, height: u32, limit: u64 },
}

fn decode_pixels(bytes: &[u8], memory_limit: u64) -> Result<GrayAlphaImage, ImageError> {
    let format = format_of(bytes).ok_or(ImageError::UnknownFormat)?;
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    let mut bounds = image::Limits::no_limits();
    bounds.max_alloc = Some(memory_limit.min(limits::IMAGE_PIXELS * MAX_BYTES_PER_PIXEL));
    reader.limits(bounds);
    let decoder = reader.into_decoder()?;
    let (width, height) = decoder.dimensions();
    let limit = limits::IMAGE_PIXELS.min(memory_limit / MAX_BYTES_PER_PIXEL);
    if u64::from(width) * u64::from(height) > limit {
        return Err(ImageError::TooManyPixels { width, height, limit });
    }
    Ok(image::DynamicImage::from_decoder(decoder)?.into_luma_alpha8())
}

pub(super) fn read(source: impl Read, options: &ReadOptions) -> Result<Document, FormatError> {
    let bytes = decode::read_all(source, "the image", options.memory_limit)?;
    let image = decode_pixels(&bytes, options.memory_limit).map_err(FormatError::unsupported)?;
    let mut reader = Reader::new(Lines::of(Vec::<Line>::new(), &options.progress), options)?;
    reader.find_rule(&options.rule_source())?;
    let mut sink = reader.sink();
    for (x, y, pixel) in image.enumerate_pixels() {
        let [brightness, opacity] = pixel.0;
        if brightness < 128 && opacity >= 128 {
            sink.add_run(x.into(), y.into(), 1, 1).map_err(FormatError::unsupported)?;
        }
    }
    let cells = sink.finish();
    let size = (image.width().into(), image.height().into());
    let corner = rle::placement(size, cells.bounds(), reader.document.rule.topology());
    Ok(Document { pattern: cells.translated(&corner), ..reader.document })
}
