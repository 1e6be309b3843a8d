//! Building patterns.

use super::*;
use crate::editor::command::Command;
use crate::editor::file_dialog::{Extent, PictureRequest, Purpose};
use crate::editor::question::Answer;
use crate::format::{self, ReadOptions};

impl User {
    pub(super) fn fill_in(&mut self, field: &str, text: &str) {
        self.click(field);
        self.press(Modifiers::COMMAND, Key::A);
        self.send(Event::Text(text.into()));
        self.key(Key::Enter);
    }

    pub(super) fn sees(&self, words: &str) -> bool {
        self.0.query_all_by_label_contains(words).next().is_some()
    }

    pub(super) fn type_and_enter(&mut self, text: &str) {
        self.send(Event::Text(text.into()));
        self.key(Key::Enter);
    }

    pub(super) fn by_name(&mut self, command: &str) {
        self.press(Modifiers::COMMAND, Key::P);
        self.type_and_enter(command);
    }

    pub(super) fn middle(&mut self) -> Point {
        let camera = &self.interface().workspace.tab().view.camera;
        camera.cell_at(camera.middle())
    }

    pub(super) fn choose_path(&mut self, purpose: Purpose, path: &std::path::Path) {
        for command in [Command::Choose(purpose), Command::Answer(Answer::Path(path.to_str().unwrap().into()))] {
            self.interface().perform(command);
        }
        self.settle();
    }

    pub(super) fn opening(text: &str) -> Self {
        let start = format::read(text.as_bytes(), &ReadOptions::default()).unwrap().into();
        Self::with(Launch { start, ..launch(Pattern::default(), "Life") }, [1280.0, 800.0], 1.0)
    }
}

#[test]
fn the_guides_two_guns_cancel_as_the_preview_says() {
    let mut user = User::new("", "Life");
    for (y, steps) in [("-15", 0), ("13", 5)] {
        user.press(Modifiers::COMMAND, Key::F);
        user.type_and_enter("gosper");
        if steps > 0 {
            for key in [Key::Y, Key::V] {
                user.key(key);
            }
            for _ in 0..=steps {
                user.press(Modifiers::CTRL, Key::Space);
            }
            user.press(Modifiers::CTRL, Key::Backspace);
        }
        user.fill_in("Ghost x", "-30");
        user.fill_in("Ghost y", y);
        let foreseen = user
            .interface()
            .workspace
            .preview()
            .map(|preview| (positions(&preview.unwrap().cells), preview.unwrap().age));
        assert_eq!(user.sees("It survives unchanged"), steps > 0);
        user.key(Key::Enter);
        if let Some((foreseen, age)) = foreseen {
            user.key(Key::G);
            user.type_and_enter(&age.to_string());
            assert_eq!(user.cells(), foreseen);
        }
    }
    user.by_name("identify");
    assert!(user.sees("period 30") && !user.sees("Gun of"));
}

#[test]
fn the_selection_or_the_outside_advances_alone_and_the_count_can_be_set() {
    let mut user = User::new("$3o5b3o!", "Life");
    user.click("Select");
    user.drag((0, 0), (2, 2));
    user.press(Modifiers::CTRL, Key::Space);
    assert_eq!(user.cells(), picture("bo$bo6b3o$bo!"));
    user.press(Modifiers::SHIFT, Key::Space);
    assert_eq!((user.cells(), user.rule_and_generation()), (picture("bo7bo$bo7bo$bo7bo!"), "B3/S23 at 0".into()));
    user.key(Key::G);
    user.send(Event::Text("1e6".into()));
    user.click("Set the count");
    assert_eq!((user.cells().len(), user.rule_and_generation()), (6, "B3/S23 at 1000000".into()));
}

#[test]
fn a_selection_counts_its_cells_and_takes_typed_values() {
    let mut user = User::new("5o!", "Life");
    user.press(Modifiers::COMMAND, Key::A);
    user.fill_in("Selection x", "1");
    user.fill_in("Selection width", "2");
    user.interface().workspace.wait_until(|workspace| workspace.tab().frame.selected_population == Some(2_u8.into()));
    user.settle();
    assert!(user.sees("2 cells"));
    user.fill_in("Selection moved y", "4");
    user.fill_in("Selection moved y", "1");
    assert_eq!(user.cells(), picture("o2b2o$b2o!"));
}

#[test]
fn a_pencil_stroke_goes_on_as_it_began_and_a_flood_needs_walls() {
    let mut user = User::new("5o$o3bo$5o!", "Life");
    user.click("Flood fill");
    user.drag((9, 9), (9, 9));
    assert!(user.sees("is not enclosed"));
    user.drag((1, 1), (1, 1));
    assert_eq!(user.cells(), picture("5o$5o$5o!"));
    user.click("Pencil");
    user.drag((3, 0), (7, 0));
    user.drag((6, 1), (0, 1));
    assert_eq!(user.cells(), picture("3o$7o$5o!"));
}

#[test]
fn the_ruler_measures_lanes() {
    let mut user = User::new("", "Life");
    user.click("Ruler");
    user.drag((1, 1), (8, 4));
    let words = super::super::annotations::measure(user.interface().workspace.tab().view.ruler.as_ref().unwrap());
    assert_eq!(words, "7 across, 3 down\nDiagonally: 4 lanes apart going south-east, 10 lanes going north-east");
}

#[test]
fn the_view_goes_to_cells_bookmarks_and_the_minimap_and_back() {
    let mut user = User::new("o200$200bo!", "Life");
    for cell in ["10, 20", "-5 1e3"] {
        user.press(Modifiers::SHIFT, Key::G);
        user.type_and_enter(cell);
    }
    user.press(Modifiers::COMMAND, Key::M);
    user.type_and_enter("Far");
    user.press(Modifiers::ALT, Key::ArrowLeft);
    assert_eq!(user.middle(), Point::new(10, 20));
    user.press(Modifiers::ALT, Key::ArrowRight);
    assert_eq!(user.middle(), Point::new(-5, 1000));
    user.key(Key::N);
    user.click("Overview");
    assert!(crate::Rect::sized(Point::new(95, 95), 10, 10).contains(&user.middle()));
    user.key(Key::I);
    user.click("Far");
    assert_eq!(user.middle(), Point::new(-5, 1000));
    user.click("Remove Far");
    user.click("Always open at a saved view");
    let staging = user.interface().workspace.tab().staging.clone();
    assert!(staging.bookmarks.is_empty() && staging.opening_view.is_some());
    user.by_name("axes");
    assert!(user.interface().workspace.settings().axes);
}

#[test]
fn labels_and_notes_are_work_to_be_saved() {
    let mut user = User::new(GLIDER, "Life");
    let folder = tempfile::tempdir().unwrap();
    user.click("Label");
    for text in ["in", "put"] {
        user.drag((4, 1), (4, 1));
        user.type_and_enter(text);
    }
    assert!(user.interface().workspace.tab().is_unsaved());
    user.key(Key::I);
    user.fill_in("Pattern's author", "Someone");
    user.choose_path(Purpose::Save, &folder.path().join("a.rle"));
    let saved = std::fs::read_to_string(folder.path().join("a.rle")).unwrap();
    assert!(saved.contains("#O Someone\n#C [[ LABEL 4 1 14 \"input\" ]]\n"), "{saved}");
    assert!(!user.interface().workspace.tab().is_unsaved());
    user.fill_in("Pattern's name", "Mine");
    assert!(user.interface().workspace.tab().is_unsaved());
}

#[test]
fn a_pattern_is_shown_and_played_as_its_script_asks() {
    let mut user = User::opening(
        "#CXRLE Pos=0,0\n#C [[ ZOOM 5 X 9 GPS 60 STEP 50 STOP 40 TRACK 1/4 1/4 STARS ]]\nx = 3, y = 3\nbo$2bo$3o!",
    );
    assert!(user.sees("STARS: kept"));
    assert_eq!((user.middle(), user.interface().workspace.tab().view.camera.scale().round()), (Point::new(10, 1), 5.0));
    user.key(Key::Enter);
    user.interface()
        .workspace
        .wait_until(|workspace| !workspace.is_running() && workspace.tab().frame.generation == 40.into());
    assert_eq!(user.middle(), Point::new(20, 11));

    let mut user = User::opening("#C [[ GPS 60 LOOP 3 ]]\nx = 3, y = 3\nbo$2bo$3o!");
    user.key(Key::Enter);
    user.interface().workspace.wait_until(|workspace| workspace.tab().frame.generation < workspace.tab().frame.span.1);
    assert_eq!(user.interface().workspace.tab().frame.span.1, 3.into());
}

#[test]
fn each_form_of_copy_is_confirmed_and_pastes_back() {
    let mut user = User::new(GLIDER, "Life");
    for (name, words) in
        [("as rle", "as RLE"), ("forum", "as a forum post"), ("plaintext", "as plaintext"), ("apgcode", "xq4_153")]
    {
        user.by_name(name);
        assert!(user.sees(words), "{name}");
    }
    let document = format::Document::new(pattern(GLIDER), Default::default());
    let (post, _) = crate::editor::copy_form::CopyForm::ForumPost.text_of(&document, &Default::default()).unwrap();
    assert_eq!(post, "[code]\nx = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\n[/code]\n");
    user.send(Event::Paste(post));
    assert!(user.sees("3 × 3, 5 cells"));
}

#[test]
fn a_gif_takes_one_period_and_follows_a_spaceship() {
    let mut user = User::opening("#C [[ LABEL 1 -2 16 \"hi\" ]]\nx = 3, y = 3\nbo$2bo$3o!");
    let folder = tempfile::tempdir().unwrap();
    user.press(Modifiers::COMMAND, Key::E);
    for control in ["Looping GIF", "Everything", "Lines", "Explain's marks", "Export…"] {
        user.click(control);
    }
    let Some(crate::editor::question::Question::Path(_, Purpose::Picture(request), _)) =
        user.interface().workspace.question()
    else {
        panic!()
    };
    let marked = request.clone();
    let plain = PictureRequest { is_animated: true, rate: 5, extent: Extent::Everything, ..Default::default() };
    user.key(Key::Escape);
    let [marked, plain] = [("marked.gif", marked), ("plain.gif", plain)].map(|(name, request)| {
        user.choose_path(Purpose::Picture(request), &folder.path().join(name));
        let decoder =
            gif::DecodeOptions::new().read_info(std::fs::File::open(folder.path().join(name)).unwrap()).unwrap();
        decoder.into_iter().map(|frame| frame.map(|frame| (frame.delay, frame.width)).unwrap()).collect::<Vec<_>>()
    });
    assert_eq!((marked, plain), (vec![(10, 6 * 32); 4], vec![(20, 4 * 16); 4]));
}

#[test]
fn the_library_puts_the_exact_name_first() {
    let mut user = User::new("", "Life");
    user.press(Modifiers::COMMAND, Key::F);
    user.type_and_enter("beehive");
    user.key(Key::Enter);
    assert_eq!(user.cells().len(), 6);
}

#[test]
fn a_row_of_a_census_is_found_and_opened() {
    let mut user = User::new(R_PENTOMINO, "Life");
    user.by_name("census");
    user.click("Find glider");
    let middle = user.middle();
    let (cells, _, generation) = user.interface().workspace.world();
    assert_eq!(
        (generation, cells.cropped(&crate::Rect::sized(middle.offset(-2, -2), 5, 5)).population()),
        (1103.into(), 5_u8.into())
    );
    user.click("More about block");
    user.click("Open in a tab");
    assert_eq!(user.cells().len(), 4);
}

#[test]
fn a_search_fills_its_gallery_and_a_find_opens_its_soup() {
    let mut user = User::new("", "Life");
    user.click("Soup search");
    user.click("Start");
    user.interface().workspace.wait_until(|workspace| workspace.search().unwrap().haul().soups() > 3);
    user.click("Stop");
    user.interface().workspace.wait_until(|workspace| workspace.search().unwrap().is_idle());
    user.settle();
    let panel = egui::Rangef::new(1280.0 - super::super::SIDE_WIDTH, 1280.0);
    assert!(user.0.query_all_by_label_contains("Found ").all(|find| panel.contains(find.rect().right())));
    user.0.query_all_by_label_contains("Found ").next().unwrap().click();
    user.settle();
    user.click("Open the soup that made it");
    assert!(user.interface().workspace.tab().file.name().starts_with("C1 soup") && user.cells().len() > 80);
}
