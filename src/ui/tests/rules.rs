//! Inventing rules, and symmetric soups.

use super::*;

#[test]
fn the_guides_rule_is_made_from_pictures() {
    let mut user = User::new("", "Life");
    let clicks =
        ["Choose by arrangement", "Survival 2", "Survival arrangement 2i", "Survival 4", "Survival arrangement 4q"];
    for label in clicks {
        user.click(label);
    }
    assert_eq!(user.rule_and_generation(), "B3/S2-i34q at 0");
    user.click("All");
    assert_eq!(user.rule_and_generation(), "B3/S2-i34 at 0");
}

#[test]
fn states_neighbourhood_range_and_bands_have_controls() {
    let mut user = User::new("", "Life");
    user.click("States and neighbours");
    user.fill_in("Number of states", "4");
    user.click("Neighbourhood");
    user.click("6 around (hexagons)");
    assert_eq!(user.rule_and_generation(), "23/3/4H at 0");
    user.click("Neighbourhood");
    user.click("A range (Larger than Life)");
    user.fill_in("Range of the neighbourhood", "2");
    user.fill_in("Birth band 1 to", "10");
    assert_eq!(user.rule_and_generation(), "R2,C4,M1,S7..12,B7..10,NM at 0");
    user.click("Add a Birth band");
    assert_eq!(user.rule_and_generation(), "R2,C4,S6-11,B7-10,12 at 0");
}

#[test]
fn an_offered_rule_is_taken_and_given_back() {
    let mut user = User::new(GLIDER, "B3/S23:T30,30");
    for label in ["Invent a rule", "Random", "Offered rule 2", "Mutate", "Offered rule 1"] {
        user.click(label);
    }
    assert!(user.rule_and_generation().ends_with(":T30,30 at 0") && !user.rule_and_generation().starts_with("B3/S23:"));
    for _ in 0..2 {
        user.click("Back");
    }
    assert_eq!((user.rule_and_generation(), user.cells()), ("B3/S23:T30,30 at 0".into(), picture(GLIDER)));
}

#[test]
fn a_soup_has_its_size_at_any_zoom_and_a_stroke_keeps_it_symmetric() {
    let mut user = User::new("", "Life");
    user.fill_in("Side of a soup", "20");
    user.click("All symmetries");
    user.click("Half turn, even");
    for key in [Key::OpenBracket, Key::ArrowLeft, Key::R] {
        user.key(key);
    }
    assert!(
        user.cells().len() > 80 && user.cells().iter().all(|(x, y)| (-10..10).contains(x) && (-10..10).contains(y))
    );
    user.drag((12, 3), (14, 5));
    let cells = user.cells();
    assert!(cells.contains(&(13, 4)) && cells.iter().all(|(x, y)| cells.contains(&(-1 - x, -1 - y))));
}
