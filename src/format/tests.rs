use super::*;
use crate::files::write_atomically;
use crate::testing::{self, GLIDER, pattern, positions};
use crate::{Pattern, Rule};
use crate::{Point, Rect};
use proptest::prelude::*;
use std::io::Write;
use std::{io, path::Path};

const FORMATS: [Format; 4] = [Format::Rle, Format::Macrocell, Format::Life106, Format::Plaintext];

fn read_bytes(bytes: &[u8]) -> Result<Document, FormatError> {
    read(bytes, &ReadOptions { memory_limit: 64 << 20, ..ReadOptions::default() })
}

fn written(document: &Document, format: Format) -> Vec<u8> {
    let mut bytes = Vec::new();
    write(document, format, &mut bytes).unwrap();
    bytes
}

fn at_origin(pattern: &Pattern) -> Pattern {
    pattern.translated(&(&Point::default() - &pattern.bounds().map(|bounds| bounds.min).unwrap_or_default()))
}

fn samples() -> Vec<(serde_json::Value, Vec<u8>)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/samples");
    let cases: Vec<serde_json::Value> =
        serde_json::from_slice(&std::fs::read(folder.join("patterns.json")).unwrap()).unwrap();
    let bytes =
        |case: &serde_json::Value| std::fs::read(folder.join("patterns").join(case["file"].as_str().unwrap())).unwrap();
    cases.into_iter().map(|case| (case.clone(), bytes(&case))).collect()
}

#[test]
fn sample_files_open_or_are_refused_as_listed() {
    for (case, bytes) in samples() {
        let name = &case["file"];
        if case["expect"] == "refuse" {
            let path = format!("{}/tests/samples/patterns/{}", env!("CARGO_MANIFEST_DIR"), name.as_str().unwrap());
            let message = open(path, &ReadOptions::default()).expect_err(&name.to_string()).to_string().to_lowercase();
            assert!(message.contains(case["must_mention"].as_str().unwrap_or("")), "{name}: {message}");
            continue;
        }
        let document = read_bytes(&bytes).unwrap_or_else(|error| panic!("{name}: {error}"));
        let cells: Vec<(i64, i64, u8)> = serde_json::from_value(case["cells"].clone()).unwrap();
        assert_eq!(at_origin(&document.pattern), Pattern::from_cells(cells), "{name}");
        assert_eq!(document.rule.to_string(), case["rule"], "{name}");
        assert_eq!(document.generation.to_string(), case["generation"].to_string(), "{name}");
        if let Ok((x, y)) = serde_json::from_value::<(i64, i64)>(case["origin"].clone()) {
            assert_eq!(document.pattern.bounds().unwrap().min, Point::new(x, y), "{name}");
        }
    }
}

#[test]
fn every_format_opens_however_it_was_saved_or_posted() {
    let original = Document::new(pattern("bo$2bo2$3o!"), Rule::default());
    let mut texts = FORMATS.map(|format| String::from_utf8(written(&original, format)).unwrap()).to_vec();
    texts.extend(
        ["#Life 1.05\n#P 0 0\n.*\n..*\n\n***\n", "#MCell 4.20\n#L .A$..A$$3A\n", "bo$2bo2$\n3o!\n", "xs5_89a\n"]
            .map(String::from),
    );
    for text in texts {
        let each_line = |prefix: &str| text.lines().map(|line| format!("{prefix}{line}\n")).collect::<String>();
        let utf16 = |order: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(order).collect::<Vec<u8>>();
        let marked_utf16 = |order: fn(u16) -> [u8; 2]| [&order(0xfeff)[..], &utf16(order)].concat();
        let mut forms = [
            text.replace('\n', "\r"),
            text.replace('\n', "\r\r\n"),
            text.replace('\n', "  \n"),
            format!("\u{feff}{text}\x1a"),
            format!("My best find, 2nd try\n\n[CODE]{text}[/CODE]\nThanks for looking!\n"),
            format!("```\n{text}```"),
            each_line("> "),
            each_line("\u{a0}\u{a0}"),
        ]
        .map(String::into_bytes)
        .to_vec();
        forms.extend([utf16(u16::to_le_bytes), utf16(u16::to_be_bytes), [b"#C caf\xe9\n", text.as_bytes()].concat()]);
        forms.extend([marked_utf16(u16::to_le_bytes), marked_utf16(u16::to_be_bytes)]);
        forms.push([b"\xef\xbb\xbf#C caf\xe9\n", text.as_bytes()].concat());
        for form in forms {
            let shown = String::from_utf8_lossy(&form);
            let opened = read_bytes(&form).unwrap_or_else(|error| panic!("{shown:?}: {error}"));
            assert_eq!(at_origin(&opened.pattern), original.pattern, "{shown:?}");
        }
    }
}

#[test]
fn looser_spellings_of_a_glider_open() {
    for text in [
        "x = 3, y = 3, rule = B3/S23 bo$2bo$3o!",
        "X=3; Y=3\nBO$2BO$3O!",
        " O\n  O\nOOO",
        ". O .\n. . O\nO O O",
        "1,0\n2,1\n0,2\n1,2\n2,2",
    ] {
        assert_eq!(pattern(text), pattern(GLIDER), "{text}");
    }
}

#[test]
fn a_damaged_file_is_refused_with_its_line_number() {
    for (text, expected) in [
        (".O.\n.?O\nOOO", "line 2: unexpected"),
        ("x = 3, y = 3\r\rbo$2bo$3", "line 3: the file ends"),
        ("#Life 1.06\n0 0\noops, sorry\n1 1", "line 3: unexpected"),
        ("[M2]\n*$\n5 1 0 0 0", "line 3: node 1 is of the wrong size"),
        ("[M2]\n2000 0 0 0 0", "line 2: a node's level"),
        ("#MCell 4\n#GAME User DLL\n#L A", "line 2: MCell's rule family"),
        ("x = 1, y = 1\n1000000000000000000o!", "line 2: the pattern has more than"),
        ("x = 1, y = 1\n1000000000o!", "line 2: the cells do not fit in the memory limit"),
        ("@RULE Wire\n@TABLE", "line 1: this is a rule table"),
    ] {
        let message = read_bytes(text.as_bytes()).unwrap_err().to_string();
        assert!(message.starts_with(expected), "{text}: {message}");
    }
}

#[test]
fn overlong_comments_and_gzip_bombs_are_refused() {
    let comments = format!("{}o!", "#C a line of a very long comment\n".repeat(150_000));
    assert!(read_bytes(comments.as_bytes()).unwrap_err().to_string().contains("comments are longer"));

    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::best());
    packer.write_all(&[b'\n'; 1 << 22]).unwrap();
    let bomb = packer.finish().unwrap().repeat(100);
    assert!(read_bytes(&bomb).unwrap_err().to_string().contains("unpacks to over"));
}

#[test]
fn one_very_long_line_of_cells_streams() {
    let text = format!("x = 2, y = 1\n{}!", "bo$".repeat(1_500_000));
    assert_eq!(read_bytes(text.as_bytes()).unwrap().pattern.population(), 1_500_000_u32.into());
}

#[test]
fn cells_outside_the_grid_are_counted_in_a_warning() {
    let document = read_bytes(b"#CXRLE Pos=0,0\nx = 5, y = 1, rule = B3/S23:T4,4\n5o!").unwrap();
    assert_eq!(positions(&document.pattern), [(0, 0), (1, 0)]);
    assert_eq!(document.warnings, ["left out 3 cells outside the grid :T4,4"]);
}

#[test]
fn a_huge_macrocell_is_never_expanded() {
    let solid = Pattern::solid(&Rect::sized(Point::new(-3, 9), 1_000_000_000, 1_000_000_000));
    let document = Document::new(solid, Rule::default());
    assert_eq!(read_bytes(&written(&document, Format::Macrocell)).unwrap().pattern, document.pattern);
    assert!(losses(&document, Format::Rle).unwrap_err().to_string().contains("macrocell"));
}

#[test]
fn losses_reports_what_a_format_cannot_hold() {
    let mut document = Document::new(pattern(GLIDER), testing::rule("/2/3"));
    assert!(losses(&document, Format::Plaintext).unwrap().unwrap().contains("cannot hold the rule /2/3"));
    document.pattern = Pattern::from_cells([(0, 0, 2)]);
    assert!(losses(&document, Format::Life106).unwrap_err().to_string().contains("states above 1"));
}

#[test]
fn a_failed_save_leaves_the_old_file_whole() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("work.rle.gz");
    let document = Document::new(pattern(GLIDER), Rule::default());
    save(&document, &path).unwrap();
    let full_disk =
        write_atomically(&path, |file| file.write_all(b"half").and(Err(io::Error::from(io::ErrorKind::StorageFull))));
    assert!(full_disk.is_err());
    assert_eq!(open(&path, &ReadOptions::default()).unwrap(), document);
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}

#[test]
fn notes_never_become_cells_or_headers() {
    let mut document = Document::new(pattern(GLIDER), Rule::default());
    let hostile = "\x1b[2J\nx = 9, y = 9, rule = B2/S\r9o!\n#R B2/S\n#CXRLE Pos=5,5\nOOO\n7 7\n[M2]";
    document.notes = Notes {
        name: Some(hostile.into()),
        author: Some("o".repeat(30_000)),
        comments: vec![hostile.into()],
        origins: None,
    };
    for format in FORMATS {
        let bytes = written(&document, format);
        assert!(!bytes.contains(&0x1b) && bytes.split(|&byte| byte == b'\n').all(|line| line.len() < 5000));
        let back = read_bytes(&bytes).unwrap();
        assert_eq!((back.pattern, back.rule), (document.pattern.clone(), Rule::default()), "{format:?}");
    }
}

proptest! {
    #![proptest_config(testing::seeded(40))]

    #[test]
    fn every_format_round_trips(
        spelling in testing::three_by_three_text(),
        (x, y, width, height, seed) in (-999..999, -999..999, 1..150, 1..90, any::<u64>()),
        generation: u128,
        words in proptest::collection::vec("[!-~é]([ -~]{0,30}[!-~])?", 4),
    ) {
        let rule = testing::rule(&spelling);
        let cells = testing::noise(&Rect::sized(Point::new(x, y), width, height), rule.states(), seed);
        let notes = Notes { name: Some(words[0].clone()), author: Some(words[1].clone()), comments: words[2..].to_vec(), origins: None };
        let full = Document { generation: generation.into(), notes, ..Document::new(cells, rule) };
        for format in [Format::Rle, Format::Macrocell] {
            prop_assert_eq!(&read_bytes(&written(&full, format)).unwrap(), &full);
        }
        let plain = Document { notes: full.notes, ..Document::new(full.pattern.map_states(|_| 1), Rule::default()) };
        prop_assert_eq!(&read_bytes(&written(&plain, Format::Life106)).unwrap(), &plain);
        let picture = read_bytes(&written(&plain, Format::Plaintext)).unwrap();
        prop_assert_eq!((picture.pattern, picture.notes), (at_origin(&plain.pattern), plain.notes));
    }

    #[test]
    fn a_mutated_file_opens_or_is_refused_with_a_printable_message(
        edits in proptest::collection::vec((any::<prop::sample::Index>(), "[0-9]{1,19}|[ -~\n\x00\x1bé]{0,2}", 0..3_usize), 1..4),
    ) {
        for (_, mut bytes) in samples() {
            for (place, inserted, removed) in &edits {
                let start = place.index(bytes.len() + 1);
                bytes.splice(start..bytes.len().min(start + removed), inserted.bytes());
            }
            match read_bytes(&bytes) {
                Ok(document) => prop_assert!(document.pattern.states_from(document.rule.states()).is_empty()),
                Err(error) => prop_assert!(!error.to_string().contains(char::is_control)),
            }
        }
    }
}
