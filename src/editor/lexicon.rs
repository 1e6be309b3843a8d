//! The patterns of the Life Lexicon, read from Golly's help where that is installed.

use crate::{golly, text};
use std::io::Read;

/// The most bytes that are read from each page of the Lexicon.
const MAX_BYTES: u64 = 4 << 20;
const LONGEST_ABOUT: usize = 80;

pub(crate) struct Term {
    pub name: String,
    /// The beginning of its entry.
    pub about: String,
    /// The cells in the plaintext format.
    pub cells: String,
}

fn without_tags(html: &str) -> String {
    let pieces = html.split('<').enumerate().map(|(index, piece)| match index {
        0 => piece,
        _ => piece.split_once('>').map_or("", |(_, after)| after),
    });
    let plain = pieces.collect::<String>().replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&");
    text::printable(&plain.split_whitespace().collect::<Vec<_>>().join(" "))
}

/// Returns the entries that have a picture. Only the first picture of each is kept.
fn terms_of(page: &str) -> impl Iterator<Item = Term> {
    page.split("<p><a name=").filter_map(|entry| {
        let (name, rest) = entry.split_once("<b>")?.1.split_once("</b>")?;
        let (about, picture) = rest.split_once("<a href=\"lexpatt:\">")?;
        let name = without_tags(name);
        let about = without_tags(about);
        // The Lexicon marks the cells that its text refers to with letters. Capitals are live cells, and small letters
        // are dead.
        let plain = |mark: char| match mark {
            'A'..='Z' | '*' => 'O',
            _ if mark.is_whitespace() => mark,
            _ => '.',
        };
        let rows: String = picture.split_once("</a>")?.0.trim().chars().map(plain).collect();
        let cells = format!("!Name: {name}\n{rows}");
        Some(Term { name, about: text::shortened(&about, LONGEST_ABOUT), cells })
    })
}

pub(super) fn read() -> Vec<Term> {
    let Some(folder) = golly::folders("Help/Lexicon").next() else { return Vec::new() };
    let mut terms = Vec::new();
    for letter in ['1'].into_iter().chain('a'..='z') {
        let file = std::fs::File::open(folder.join(format!("lex_{letter}.htm")));
        let mut page = Vec::new();
        if file.and_then(|file| file.take(MAX_BYTES).read_to_end(&mut page)).is_ok() {
            terms.extend(terms_of(&String::from_utf8_lossy(&page)));
        }
    }
    terms
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_gives_its_name_its_opening_and_its_first_picture() {
        let page = "<p><a name=a>:</a><b>alias</b> = <a href=\"#r\">row</a>\n<p><a name=r>:</a><b>row</b> (p2) Three\n\
                    <i>cells</i> &amp; no more.<pre><a href=\"lexpatt:\">\nOOO\n</a></pre> Or: <a href=\"lexpatt:\">O</a>";
        let terms: Vec<_> = terms_of(page).map(|term| [term.name, term.about, term.cells]).collect();
        assert_eq!(terms, [["row", "(p2) Three cells & no more.", "!Name: row\nOOO"]]);
    }

    #[test]
    #[ignore = "needs Golly"]
    fn every_picture_in_gollys_copy_opens() {
        let terms = read();
        assert!(terms.len() > 300);
        for term in &terms {
            crate::testing::pattern(&term.cells);
        }
    }
}
