use super::cells::normalised;
use super::orientation::orientations_kept_by;
use super::*;
use crate::format::Document;
use crate::simulation::Edit;
use crate::testing::{GLIDER, R_PENTOMINO, pattern, rule};
use crate::{Options, PasteMode, Pattern, Point, Progress, Rect, Rule, Simulation, Turn, library};
use std::sync::{LazyLock, Mutex};

const BLOCK: &str = "2o$2o!";
const EATER: &str = "2o$obo$2bo$2b2o!";
const GOSPER: &str = "Gosper glider gun";

fn at(rle: &str, x: i64, y: i64) -> Pattern {
    pattern(rle).translated(&Point::new(x, y))
}

fn life(cells: &Pattern) -> Document {
    // The tests share one rule, so that its circuit is made once.
    static LIFE: LazyLock<Rule> = LazyLock::new(Rule::default);
    Document::new(cells.clone(), LIFE.clone())
}

fn built_in(name: &str) -> Pattern {
    library::find(name).unwrap().document().pattern
}

fn after(cells: &Pattern, generations: u64) -> Pattern {
    let mut world = Simulation::new(&life(cells), &Options::default()).unwrap();
    world.advance(generations).and_then(|()| world.pattern()).unwrap()
}

fn union(parts: impl IntoIterator<Item = Pattern>) -> Pattern {
    parts.into_iter().fold(Pattern::default(), |all, part| all.overlaid(&part))
}

fn counted(document: &Document) -> Vec<String> {
    let census = count_objects(document, &Progress::default()).unwrap();
    census.objects.iter().map(|tally| format!("{} {}", tally.count, tally.name.unwrap_or(&tally.apgcode))).collect()
}

fn lanes_of(cells: &Pattern) -> Lanes {
    Lanes::find(&life(cells), &Options::default(), &Progress::default()).unwrap()
}

fn previewed(world: &Document, ghost: &Pattern) -> Preview {
    let edit = Edit::pasting(ghost.clone(), &ghost.bounds().unwrap(), PasteMode::Or);
    preview(world, &edit, 200, &Options::default(), &Progress::default()).unwrap()
}

fn outcome_of(world: &Pattern, ghost: &Pattern) -> String {
    previewed(&life(world), ghost).outcome.map_or("meets nothing".into(), |outcome| outcome.to_string())
}

fn gallery_of(world: Document, ghost: &str, area: Rect, threads: usize) -> Gallery {
    let gallery = Mutex::default();
    let search = PlacementSearch { world, ghost: pattern(ghost), area: Pattern::solid(&area) };
    let options = Options { threads: Some(threads), ..Options::default() };
    search.run(&gallery, &options, &Progress::default(), || {}).unwrap();
    gallery.into_inner().unwrap()
}

#[test]
fn a_rule_keeps_only_its_own_symmetries() {
    for (text, count) in [("Life", 8), ("B2-a/S12", 8), ("345/2/4", 8), ("B2/S34H", 4), ("W110", 1), ("W90", 2)] {
        assert_eq!(orientations_kept_by(&rule(text)).len(), count, "{text}");
    }
}

#[test]
fn every_small_object_of_the_library_is_one_object_in_every_phase() {
    let mut wrong = Vec::new();
    for entry in library::entries().iter().filter(|entry| entry.suits(&Rule::default())) {
        let Some(period) = entry.period().filter(|&period| period <= 30) else { continue };
        for age in 0..period {
            let found = counted(&life(&after(&entry.document().pattern, age.into())));
            if found != [format!("1 {}", entry.name)] {
                wrong.push(format!("{} at {age}: {found:?}", entry.name));
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn objects_are_counted_before_anything_hits_them() {
    let eaters = (0..66).map(|index| at(EATER, 10 * index, 50));
    let cells = union(eaters.chain([at(GLIDER, -4, 46), at("2ob2o$2ob2o!", 0, 0), at(R_PENTOMINO, 90, 0)]));
    assert_eq!(counted(&life(&cells)), ["66 eater 1", "2 block", "1 glider"]);
    assert_eq!(count_objects(&life(&cells), &Progress::default()).unwrap().unresolved, 1);

    let with_trails = Document::new(pattern("2A2B$2A2B$4B!"), rule("LifeHistory"));
    assert_eq!(counted(&with_trails), ["1 block"]);
}

#[test]
fn the_object_at_a_cell_comes_without_its_neighbours() {
    let far = Point::new(crate::BigInt::from(1) << 80, -7);
    let [glider, block] = [at(GLIDER, 0, 0), at(BLOCK, 4, 1)].map(|cells| cells.translated(&far));
    let document = life(&glider.overlaid(&block));
    let found = |x, y| object_at(&document, &far.offset(x, y), &Progress::default()).unwrap();
    assert_eq!([found(1, 1), found(5, 2), found(20, 20)], [Some(glider), Some(block), None]);
}

#[test]
fn copies_are_found_in_every_orientation_and_phase_unless_something_touches_them() {
    let mut parts = Vec::new();
    for (row, orientation) in (0..).zip(orientations_kept_by(&Rule::default())) {
        for age in 0..4 {
            let cells = orientation.of_pattern(&after(&pattern(GLIDER), age));
            parts.push(cells.translated(&Point::new(21 * age as i64 - 30, 21 * row - 70)));
        }
    }
    let sought = parts[5].clone();
    let others = [at("bo$2bo$4o!", 200, 0), at(R_PENTOMINO, 220, 0)];
    let copies =
        Copies::find(&life(&union(parts.iter().cloned().chain(others))), &sought, &Progress::default()).unwrap();
    assert_eq!(copies.count(), 32);
    let found: Vec<Rect> = (0..32).filter_map(|number| copies.bounds_of(number)).collect();
    assert!(parts.iter().all(|part| found.contains(&part.bounds().unwrap())));
}

#[test]
fn a_gun_is_found_in_its_other_phases() {
    let gun = built_in(GOSPER);
    let other = after(&gun, 71).turned(Turn::Clockwise).translated(&Point::new(-200, 0));
    assert_eq!(Copies::find(&life(&gun.overlaid(&other)), &gun, &Progress::default()).unwrap().count(), 2);
}

#[test]
fn a_replacement_is_turned_and_advanced_as_each_copy_is() {
    let ship = built_in("loafer");
    let replacement = at(GLIDER, 3, -2);
    let moved = |cells: &Pattern| after(cells, 3).turned(Turn::Anticlockwise).translated(&Point::new(70, 9));
    let world = ship.overlaid(&moved(&ship)).overlaid(&at(BLOCK, -30, 0));
    let copies = Copies::find(&life(&world), &ship, &Progress::default()).unwrap();
    let edit = copies.replaced_by(life(&replacement), None, &Options::default(), &Progress::default()).unwrap();
    assert_eq!(edit.applied_to(&world), union([moved(&replacement), replacement, at(BLOCK, -30, 0)]));
}

#[test]
fn a_gun_has_one_lane_before_it_has_fired_and_an_eater_ends_it() {
    let gun = built_in(GOSPER);
    let lanes = lanes_of(&gun);
    assert_eq!(lanes.all.iter().map(|lane| (lane.direction(), lane.end)).collect::<Vec<_>>(), [([1.0, 1.0], None)]);
    let eater = Device::of(library::find("eater 1").unwrap()).unwrap().snapped(&lanes, &Point::new(40, 36), 12.0, 0);
    let lanes = lanes_of(&gun.overlaid(&eater.unwrap().cells));
    let end = lanes.all[0].point(lanes.all[0].end.unwrap())[1] + f64::from(i32::try_from(&lanes.anchor.y).unwrap());
    assert!((25.0..42.0).contains(&end), "{end}");
}

#[test]
fn every_device_works_wherever_it_snaps() {
    let devices = library::entries().iter().filter(|entry| !entry.inputs().is_empty());
    let mut count = 0;
    for entry in devices {
        let device = Device::of(entry).unwrap_or_else(|| panic!("{} has an input that is not valid", entry.name));
        let expected =
            if entry.category == "reflector" { "survives, and leaves 1 glider" } else { "survives unchanged" };
        for (choice, orientation) in orientations_kept_by(&Rule::default()).into_iter().enumerate() {
            let glider = orientation.of_pattern(&after(&pattern(GLIDER), choice as u64 / 2));
            let (x, y) = orientation.of((45 + choice as i64, 47));
            let cells = device.snapped(&lanes_of(&glider), &Point::new(x, y), 12.0, choice).unwrap().cells;
            assert_eq!(outcome_of(&glider, &cells), expected, "{} in {orientation:?}", entry.name);
        }
        count += 1;
    }
    assert!(count >= 5);
}

#[test]
fn an_eater_snaps_into_a_dense_stream_and_only_to_ships_that_it_eats() {
    let eater = Device::of(library::find("eater 1").unwrap()).unwrap();
    let stream = after(&built_in(GOSPER), 407);
    let lanes = lanes_of(&stream);
    for along in 30..38 {
        let Snap { cells, in_the_way } =
            eater.snapped(&lanes, &Point::new(along, along), 12.0, along as usize).unwrap();
        assert_eq!(outcome_of(&stream.without(&in_the_way), &cells), "survives unchanged", "{along}");
        assert!(in_the_way.population() <= 10_u8.into() && stream.within(&in_the_way) == in_the_way);
    }
    assert!(eater.snapped(&lanes, &Point::new(70, 10), 12.0, 0).is_none());

    let light = pattern("o2bo$4bo$o3bo$b4o!");
    let cells = eater.snapped(&lanes_of(&light), &Point::new(50, 2), 12.0, 0).unwrap().cells;
    assert_eq!(outcome_of(&light, &cells), "survives unchanged");
    assert!(eater.snapped(&lanes_of(&pattern("2b2o$o4bo$6bo$o5bo$b6o!")), &Point::new(50, 2), 12.0, 0).is_none());
}

#[test]
fn a_preview_waits_for_a_distant_glider() {
    let world = life(&pattern(GLIDER));
    let preview = previewed(&world, &at(EATER, 3000, 3000));
    assert_eq!(preview.outcome.unwrap().to_string(), "survives unchanged");
    assert_eq!(preview.cells, at(EATER, 3000, 3000));
    let meeting = preview.meeting.unwrap();
    let is_apart = |age| {
        after(&world.pattern.overlaid(&preview.cells), age) == after(&world.pattern, age).overlaid(&preview.cells)
    };
    assert!(is_apart(meeting - 1) && !is_apart(meeting));
    assert_ne!(outcome_of(&world.pattern, &at(EATER, 3001, 3000)), "survives unchanged");
    assert_eq!(outcome_of(&world.pattern, &at(EATER, 3000, 2900)), "meets nothing");
}

#[test]
fn a_search_finds_every_placement_of_an_eater_that_running_them_all_finds() {
    let world = pattern(GLIDER);
    let area = Rect::sized(Point::new(20, 18), 4, 6);
    let gallery = gallery_of(life(&world), EATER, area.clone(), 2);
    assert_eq!(gallery, gallery_of(life(&world), EATER, area.clone(), 1));
    let grouped: u64 = gallery.groups().iter().map(|(_, group)| group.count).sum();
    assert_eq!((gallery.total, gallery.tried, grouped + gallery.untouched + gallery.blocked), (192, 192, 192));

    let mut surviving = 0;
    for orientation in orientations_kept_by(&Rule::default()) {
        for (position, _) in Pattern::solid(&area).cells() {
            let eater = orientation.of_pattern(&at(EATER, -2, -2)).translated(&position);
            surviving += u64::from(after(&world.overlaid(&eater), 300) == eater);
        }
    }
    let (outcome, group) = gallery.groups()[0];
    assert_eq!((outcome.to_string(), group.count), ("survives unchanged".into(), surviving));
    assert!(group.placements.iter().all(|placement| after(&world.overlaid(&placement.cells), 300) == placement.cells));
}

#[test]
fn a_glider_and_a_block_give_their_six_known_collisions_on_any_grid() {
    for text in ["B3/S23", "B3/S23:T400,400", "LifeHistory"] {
        let world = Document::new(pattern(GLIDER), rule(text));
        let gallery = gallery_of(world, BLOCK, Rect::sized(Point::new(8, 20), 26, 1), 2);
        let groups: Vec<_> =
            gallery.groups().iter().map(|(outcome, group)| (outcome.to_string(), group.count)).collect();
        let expected = [
            ("vanishes cleanly", 6),
            ("leaves 1 block", 2),
            ("leaves 4 beehives", 2),
            ("leaves 5 blinkers, 6 blocks, 2 ponds", 2),
        ];
        assert_eq!(groups, expected.map(|(words, count)| (words.to_owned(), count)), "{text}");
    }
}

#[test]
fn a_moving_ghost_is_tried_in_each_direction_and_phase() {
    let gallery = gallery_of(life(&at(BLOCK, 30, 30)), GLIDER, Rect::sized(Point::new(0, 0), 3, 1), 2);
    assert_eq!((gallery.total, gallery.untouched), (48, 36));
    let (outcome, group) = gallery.groups()[0];
    assert_eq!(outcome.to_string(), "vanishes cleanly");
    let cells = &group.placements[0].cells;
    assert_eq!(normalised(&cells.cells_from(&Point::default())).0.len(), 5);
    assert!(after(&cells.overlaid(&at(BLOCK, 30, 30)), 200).is_empty());
}
