//! The forms in which cells can go on the clipboard.

use super::jobs::Failure;
use crate::analysis::{self, Search};
use crate::format::viewer::JOINER;
use crate::format::{self, Document, Format};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CopyForm {
    Rle,
    ForumPost,
    Plaintext,
    Apgcode,
}

fn written(document: &Document, format: Format) -> Result<String, Failure> {
    let mut bytes = Vec::new();
    format::write(document, format, &mut bytes)?;
    Ok(String::from_utf8(bytes)?)
}

impl CopyForm {
    /// Returns the text for the clipboard, and a description of it for the notice.
    pub(crate) fn text_of(self, document: &Document, search: &Search) -> Result<(String, String), Failure> {
        Ok(match self {
            Self::Rle => (written(document, Format::Rle)?, "as RLE".into()),
            Self::ForumPost => {
                // LifeViewer would move the pattern by its position, and a tag in a comment would end the post's code.
                let rle = written(document, Format::Rle)?.replace("[/", &format!("[{JOINER}/"));
                let period = document.rule.period();
                let keeps_first_line = period.phase_of(&document.generation) != 0 || period.varies_in_space();
                let rle = rle.split_once('\n').filter(|_| !keeps_first_line).map_or(&rle[..], |(_, rest)| rest);
                (format!("[code]\n{rle}[/code]\n"), "as a forum post".into())
            }
            Self::Plaintext => {
                let loss = format::losses(document, Format::Plaintext)?.map_or("", |_| ", without the rule");
                (written(document, Format::Plaintext)?, format!("as plaintext{loss}"))
            }
            Self::Apgcode => {
                let identity = analysis::identify(document, search)?;
                let refusal = || format!("only a still life, an oscillator or a spaceship has an apgcode ({identity})");
                let code = identity.apgcode.clone().ok_or_else(refusal)?;
                let words = format!("as {}", crate::text::quoted(&code));
                (code, words)
            }
        })
    }
}
