//! Tests files that hold more than the cells of one pattern: rules, scripts, further patterns and images.

use super::*;
use crate::Pattern;
use crate::testing::{self, pattern, positions, rule};
use proptest::prelude::*;
use std::io::{Cursor, Write};

const TABLE: &str = "@RULE Inline\nIt can quote a pattern:\nx = 1, y = 1\no!\n\n@TABLE\nn_states:3\nneighborhood:vonNeumann\nsymmetries:rotate4\n0,1,0,0,0,2\n";

fn picked(bytes: impl AsRef<[u8]>, pick: Option<&str>) -> Result<Document, FormatError> {
    read(bytes.as_ref(), &ReadOptions { pick: pick.map(Into::into), memory_limit: 1 << 30, ..ReadOptions::default() })
}

fn document(bytes: impl AsRef<[u8]>) -> Document {
    picked(bytes, None).unwrap()
}

fn zipped(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in members {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn png() -> Vec<u8> {
    let pixels = [[0, 255], [200, 255], [0, 0], [100, 255]];
    let mut bytes = Cursor::new(Vec::new());
    let picture = ::image::GrayAlphaImage::from_raw(4, 1, pixels.concat()).unwrap();
    picture.write_to(&mut bytes, ::image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

#[test]
fn rle_and_macrocell_files_keep_their_rule_table() {
    let first = document(format!("x = 2, y = 1, rule = Inline:T9,9\nAB!\n#C A note.\n\n{TABLE}"));
    assert_eq!((first.rule.states(), &first.notes.comments, &first.warnings), (3, &vec!["A note.".into()], &vec![]));
    for format in [Format::Rle, Format::Macrocell] {
        let mut bytes = Vec::new();
        write(&first, format, &mut bytes).unwrap();
        let again = document(bytes);
        assert_eq!((&again, again.rule.file_text()), (&first, first.rule.file_text()));
    }
    let error = |text: String| picked(text, None).unwrap_err().to_string();
    assert!(error(format!("x = 1, y = 1, rule = Inline\nC!\n{TABLE}")).contains("state 3"));
    assert!(
        error(format!("x = 1, y = 1, rule = Inline\nA!\n{TABLE}0,7,0,0,0,1")).contains("line 13: there is no state 7")
    );
}

#[test]
fn a_table_that_comes_with_the_pattern_wins_over_a_name_but_not_over_a_rule_string() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["ReversibleLife", "Seeds", "Life", "Bugs", "HighLifeHistory", "Faders"] {
        let cells = format!("x = 2, y = 1, rule = {name}\nBA!\n");
        let table = TABLE.replace("Inline", name);
        std::fs::write(folder.path().join("cells.rle"), &cells).unwrap();
        std::fs::write(folder.path().join(format!("{name}.rule")), &table).unwrap();
        let beside = open(folder.path().join("cells.rle"), &ReadOptions::default()).unwrap();
        let archived =
            document(zipped(&[("cells.rle", cells.as_bytes()), (&format!("{name}.rule"), table.as_bytes())]));
        let mut macrocell = Vec::new();
        write(&beside, Format::Macrocell, &mut macrocell).unwrap();
        for read in [beside, archived, document(cells + &table), document(macrocell)] {
            assert_eq!((read.rule.to_string(), read.rule.states()), (name.into(), 3));
            assert_eq!((read.pattern, read.warnings), (Pattern::from_cells([(0, 0, 2), (1, 0, 1)]), vec![]));
        }
    }
    let history = document(format!("x = 1, y = 1, rule = LifeHistory\nA!\n{}", TABLE.replace("Inline", "LifeHistory")));
    assert_eq!(history.rule.states(), 7);
    assert!(history.warnings[0].contains("the table of that name is not used"));
    assert_eq!(document("x = 3, y = 1, rule = HighLife\nOBO!").pattern, pattern("obo!"));
}

#[test]
fn a_second_pattern_gives_a_warning_and_can_be_picked() {
    let text = "#N One\nx = 1, y = 1\no!\n#C About one.\nSome prose.\n#N Two\n#C About two.\nx = 2, y = 1, rule = B2/S\n2o!\nbo$2bo$3o!";
    let first = document(text);
    assert_eq!((first.pattern, first.notes.comments.len(), first.warnings.len()), (pattern("o!"), 2, 1));
    assert_eq!(first.choices, ["One", "Two", "Pattern 3"]);
    let second = picked(text, Some("two")).unwrap();
    assert_eq!(
        (second.rule, second.notes.comments, second.warnings),
        (rule("B2/S"), vec!["About two.".into()], vec![])
    );
    assert_eq!(picked(text, Some("3")).unwrap().pattern, pattern(testing::GLIDER));
    assert!(picked(text, Some("4")).is_err());
}

#[test]
fn an_archive_opens_with_its_rule_and_runs_no_script() {
    let cells = b"x = 1, y = 1, rule = Inline\nB!";
    let mut members = vec![
        ("a/cells", &cells[..]),
        ("b/Inline.rule", TABLE.as_bytes()),
        ("readme.txt", b"3o$!"),
        ("go.lua", b"o$o!"),
    ];
    let only = document(zipped(&members));
    assert_eq!((only.rule.states(), only.notes.name.unwrap()), (3, "cells".into()));
    assert!(only.warnings[0].contains("go.lua\" was not run"));
    members.push(("a/more.rle", b"2o!"));
    assert!(
        matches!(picked(zipped(&members), None), Err(FormatError::Several { names }) if names == ["a/cells", "a/more.rle"])
    );
    for pick in ["2", "more.rle", "a/more.rle"] {
        assert_eq!(picked(zipped(&members), Some(pick)).unwrap().pattern, pattern("2o!"));
    }
    assert!(picked(zipped(&members[1..2]), None).unwrap_err().to_string().contains("no pattern"));
    let bomb = vec![b'#'; crate::rule::MAX_FILE_BYTES + 1];
    assert!(
        picked(zipped(&[members[0], ("Inline.rule", &bomb)]), None).unwrap_err().to_string().contains("limit of 32")
    );
}

#[test]
fn drawings_and_settings_in_an_archive_are_not_patterns() {
    let members: [(&str, &[u8]); 5] = [
        ("art.svg", b"<svg>\n<rect\n y=\"4\"\n x=\"7\" />\n</svg>\n"),
        ("desktop.ini", b"[window]\nx=10\ny=20\n"),
        ("window.conf", b"x=10\ny=20\nname=main\n"),
        ("empty.cfg", b"x=10\n"),
        ("ship.pat", b"x = 3, y = 3\nbo$2bo$3o!\n"),
    ];
    assert_eq!(document(zipped(&members)).choices, ["ship.pat"]);
}

#[test]
fn dark_pixels_are_alive_unless_the_image_has_a_pattern_extension() {
    assert_eq!(positions(&document(png()).pattern), [(0, 0), (3, 0)]);
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("thumbnail.rle");
    std::fs::write(&path, png()).unwrap();
    assert!(open(&path, &ReadOptions::default()).unwrap_err().to_string().contains("an image"));
}

#[test]
fn lifeviewers_pastes_at_the_start_become_cells_once() {
    let script = "#C [[ LABEL 0 0 4 \"no PASTE o! 9 9\" RLE pair 2o! PASTE pair 5 0 RCW\n#C PASTEMODE XOR PASTE o! PASTET 4 PASTE pair 9 9 ]]";
    let first = document(format!("#CXRLE Pos=10,10\nx = 1, y = 1\no!\n{script}"));
    assert_eq!(positions(&first.pattern), [(15, 10), (15, 11)]);
    assert!(first.warnings[0].contains("1 LifeViewer PASTE"));
    let mut bytes = Vec::new();
    write(&first, Format::Rle, &mut bytes).unwrap();
    let again = document(bytes);
    assert_eq!((&again.pattern, &again.warnings), (&first.pattern, &first.warnings));
    assert!(again.notes.comments[0].starts_with("[[ LABEL -5 0 4 \"no PASTE o! 9 9\""));
}

#[test]
fn the_rarer_forms_are_read() {
    for (text, spelling, cells) in [
        ("! A comment\n2k3h@!\n.2O\n\n10.O", "B3/S23", "b2o2$10bo!"),
        ("x = 2, y = 1\n2o12!", "B3/S23", "2o!"),
        ("https://example.org/object/xp2_7e/b36s23/?offset=0#top", "B36/S23", "o$2o$2o$bo!"),
        ("2B$A.F!", "LifeHistory", "2B$A.F!"),
        ("x = 1, y = 2\nM$A!", "LifeSuper", "M$A!"),
        ("xp2_1_01/g6b2s", "/2/6", "x = 2, y = 2, rule = /2/6\nAE!"),
        (
            "#MCell 4.20\n#GAME Rules table\n#RULE 1,0,0\n#GOLLY WireWorld\n#L 2C",
            "WireWorld",
            "x = 2, y = 1, rule = /2/4\n2C!",
        ),
        ("#MCell 4.20\n#GAME Vote for Life\n#RULE 46789\n#BOARD 1x1\n#L A", "B4678/S35678:P1,1", "o!"),
    ] {
        let read = document(text);
        assert_eq!((read.rule, read.pattern), (rule(spelling), pattern(cells)), "{text}");
    }
    assert_eq!(document("xp2_0_1_1_1/g6b2s").pattern, Pattern::from_cells([(0, 0, 2)]));
    assert!(picked("xp2_1_01", None).unwrap_err().to_string().contains("needs its rule"));
}

proptest! {
    #![proptest_config(testing::seeded(testing::fuzz_cases(1500)))]

    #[test]
    fn a_damaged_archive_image_or_text_is_read_or_refused(kind in 0..4, damage in testing::damage(), pick in proptest::option::of("[12]")) {
        let text = format!("x = 1, y = 1, rule = Inline\nA!\n#C [[ RLE a o$o! PASTE a 1 1 FLIP ]]\n{TABLE}x = 1, y = 1\no!").into_bytes();
        let bytes = match kind {
            0 => damage.applied_to(zipped(&[("a.rle", &text), ("Inline.rule", TABLE.as_bytes())])),
            1 => zipped(&[("a.rle", &damage.applied_to(text))]),
            2 => damage.applied_to(png()),
            _ => damage.applied_to(text),
        };
        match picked(bytes, pick.as_deref()) {
            Ok(read) => prop_assert!(!read.pattern.has_states_from(read.rule.states())),
            Err(error) => prop_assert!(!error.to_string().is_empty()),
        }
    }
}
