use super::*;
use crate::Point;
use crate::format::{self, Document, Format, Notes, ReadOptions};
use crate::testing::{self, GLIDER, pattern, rule};
use proptest::prelude::*;

fn read(text: &str) -> Document {
    format::read(text.as_bytes(), &ReadOptions::default()).unwrap()
}

fn written(document: &Document, format: Format) -> String {
    let mut bytes = Vec::new();
    format::write(document, format, &mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

fn position(Place { cell, offset }: &Place) -> [f64; 2] {
    let (x, y) = cell.relative_to(&Point::default()).unwrap();
    [x as f64 + offset[0], y as f64 + offset[1]]
}

#[test]
fn the_common_commands_are_read_and_the_others_are_listed_as_unsupported() {
    let script = "#CXRLE Pos=10,20\n#C [[ ZOOM -4 X 3 Y -1.5 GPS 20 STEP 3 AUTOSTART STOP 50 LOOP 90 TRACK 1/4 0 GRID\n\
                  #C THEME Blues LABELSIZE 30 LABELT 5 9 0 COLOR LABEL 255 0 0 LABEL 1 2 8 \"two\\nlines, STOP 1\" \n\
                  #C T 40 ZOOM 9 POI X 7 \"There\" ]]\nx = 4, y = 2\n4o$4o!";
    let staging = read(script).notes.staging();
    let view = staging.opening_view.as_ref().unwrap();
    assert_eq!((position(&view.middle), view.scale), ([15.0, 19.5], Some(0.25)));
    assert_eq!(
        (staging.steps_a_second, staging.step, staging.stop, staging.repeat),
        (Some(20.0), Some(3.0), Some(50), Some(90))
    );
    assert_eq!((staging.starts_running, staging.track, staging.has_grid_lines), (true, Some([0.25, 0.0]), Some(true)));
    let label = &staging.labels[0];
    assert_eq!(
        (label.text.as_str(), position(&label.place), label.colour),
        ("two\nlines, STOP 1", [11.5, 22.5], Some([255, 0, 0]))
    );
    assert_eq!(
        [4.0, 5.0, 9.0, 10.0].map(|age| label.look_at(age, 16.0)),
        [None, Some((60.0, 1.0)), Some((60.0, 1.0)), None]
    );
    assert_eq!(
        (staging.bookmarks[0].name.as_str(), position(&staging.bookmarks[0].view.middle)),
        ("There", [19.0, 19.5])
    );
    assert_eq!(staging.ignored_commands_notice().unwrap(), "LifeViewer's T, THEME: kept, but not acted on");
}

#[test]
fn t_0_begins_no_waypoint() {
    let staging = read("#C [[ T 0 ZOOM 7 GPS 5 T 10 ZOOM 3 ]]\nx = 1, y = 1\no!").notes.staging();
    assert_eq!((staging.opening_view.unwrap().scale, staging.steps_a_second), (Some(7.0), Some(5.0)));
}

#[test]
fn a_paste_with_a_count_is_evolved_first() {
    let pasted = |script: &str| read(&format!("#C [[ {script} ]]\nx = 0, y = 0\n!"));
    for script in ["PASTE bo$2bo$3o![4] 10 0", "PASTE bo$ 2bo$3o![8] 9 -1", "RLE ship bo$2bo$3o! PASTE ship[40] 1 -9"] {
        let document = pasted(script);
        let glider = pattern("bo$2bo$3o!").translated(&Point::new(11, 1));
        assert_eq!((document.pattern, document.warnings), (glider, vec![]), "{script}");
    }
    for script in ["PASTE 3o![x]", "PASTE 3o![99999999999]"] {
        let document = pasted(script);
        assert!(document.pattern.is_empty() && document.warnings[0].contains("skipped 1"), "{script}");
    }
}

#[test]
fn saving_moved_cells_keeps_labels_views_and_other_commands_in_place() {
    let mut document = read(
        "#CXRLE Pos=5,5\n#C Some  words\n#C [[ THEME  Blues ]]\n#C [[ LABEL 1 1 8 \"here\" X 2 ]]\nx = 3, y = 3\nbo$2bo$3o!",
    );
    let places = |notes: &Notes| {
        let Staging { labels, opening_view, .. } = notes.staging();
        [position(&labels[0].place), position(&opening_view.unwrap().middle)]
    };
    document.pattern = document.pattern.translated(&Point::new(100, -7));
    for format in [Format::Rle, Format::Macrocell] {
        let back = read(&written(&document, format));
        assert_eq!(places(&back.notes), places(&document.notes));
        assert_eq!(back.notes.comments[..2], document.notes.comments[..2]);
    }
    assert!(written(&document, Format::Rle).contains("#C [[ LABEL -99 8 8 \"here\" X -98 Y 7 ]]"));
}

#[test]
fn labels_views_and_bookmarks_can_be_added_changed_and_removed() {
    let mut notes = Notes::default();
    let view = Viewpoint { middle: Place::default(), scale: Some(0.5) };
    notes.add_bookmark(&view, "Home");
    notes.add_label(&Point::new(3, 4), 12.0, "a");
    notes.set_opening_view(Some(&view));
    notes.set_label(0, "b c");
    assert_eq!(
        notes.comments,
        ["[[ X 0 Y 0 ZOOM -2 ]]", "[[ LABEL 3 4 12 \"b c\" ]]", "[[ POI X 0 Y 0 ZOOM -2 \"Home\" ]]"]
    );
    notes.set_label(0, "");
    notes.remove_bookmark(0);
    notes.set_opening_view(None);
    assert_eq!(notes, Notes::default());
}

proptest! {
    #![proptest_config(testing::seeded(300))]

    #[test]
    fn the_text_of_a_label_is_never_read_as_a_command(text in r#"[a"\]](\]\]|\[\[|"|\\|n|#| |\n| AUTOSTART | PASTE o! |é){0,12}[b"\\#]"#) {
        let mut document = Document::new(pattern(GLIDER), rule("Life"));
        document.notes.add_label(&Point::new(1, 1), 8.0, &text);
        let back = read(&written(&document, Format::Rle));
        let Staging { labels, starts_running, ignored, .. } = back.notes.staging();
        prop_assert_eq!((labels.len(), &labels[0].text, starts_running, ignored.len()), (1, &text, false, 0));
        prop_assert_eq!(back.pattern, document.pattern);
    }

    #[test]
    fn a_damaged_script_can_still_be_read_and_edited(damage in testing::damage()) {
        let script = "[[ X 1 ZOOM 0 LABELT 1 2 3 LABEL 1/0 2 3 \"a b\" LABEL 1 2 3 \"c\" COLOR POI Y 1e300 \"d\" TRACKLOOP 1 2 3 ]]";
        let comments = vec![String::from_utf8_lossy(&damage.applied_to(script.into())).into_owned()];
        let mut notes = Notes { comments, ..Notes::default() };
        let labels = notes.staging().labels.len();
        notes.set_label(0, "");
        notes.remove_bookmark(0);
        prop_assert!(notes.staging().labels.len() <= labels);
    }
}
