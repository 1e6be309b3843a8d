use super::raster::View;
use super::walk::Quadtree;
use super::*;
use crate::geometry::{Point, Rect};
use crate::testing;
use num_bigint::BigInt;
use proptest::prelude::*;
use std::collections::BTreeMap;

type Model = BTreeMap<(i64, i64), u8>;

fn model() -> impl Strategy<Value = Model> {
    proptest::collection::btree_map((-150..150_i64, -90..90_i64), 1..6_u8, 0..300)
}

/// Builds the pattern of a model. `offset` shifts the tile boundaries without moving the cells.
fn built(model: &Model, offset: i64) -> Pattern {
    let cells = model.iter().map(|(&(x, y), &state)| (x - offset, y + offset, state));
    Pattern::from_cells(cells).translated(&Point::new(offset, -offset))
}

fn modelled(pattern: &Pattern) -> Model {
    pattern.cells_from(&Point::default()).into_iter().map(|(x, y, state)| ((x, y), state)).collect()
}

proptest! {
    #![proptest_config(testing::seeded(60))]

    #[test]
    fn merging_equals_merging_cell_by_cell(a in model(), mut b in model(), offset in -70..70_i64) {
        b.extend(a.keys().step_by(3).map(|&at| (at, 2)));
        let first = built(&a, 0);
        let second = built(&b, offset);
        let kept = |wanted| -> Model { a.clone().into_iter().filter(|(at, _)| b.contains_key(at) == wanted).collect() };
        prop_assert_eq!(modelled(&first.overlaid(&second)), a.clone().into_iter().chain(b.clone()).collect::<Model>());
        prop_assert_eq!(modelled(&first.within(&second)), kept(true));
        prop_assert_eq!(modelled(&first.without(&second)), kept(false));
        prop_assert_eq!(modelled(&first.toggled(&second).toggled(&second)), a);
    }

    #[test]
    fn bounds_population_and_rotations_match_the_model(cells in model(), offset in -70..70_i64) {
        let pattern = built(&cells, offset);
        let each = cells.keys().map(|&(x, y)| Rect::sized(Point::new(x, y), 1, 1));
        prop_assert_eq!(pattern.bounds(), each.reduce(|all, one| all.union(&one)));
        prop_assert_eq!(pattern.population(), cells.len().into());
        prop_assert!(pattern.cells().all(|(at, state)| pattern.state(&at) == state));
        let clockwise: Model = cells.iter().map(|(&(x, y), &state)| ((-y, x), state)).collect();
        prop_assert_eq!(modelled(&pattern.turned(Turn::Clockwise)), clockwise);
        prop_assert_eq!(pattern.turned(Turn::Clockwise).turned(Turn::Anticlockwise), pattern);
    }
}

#[test]
fn a_huge_filled_rectangle_is_exact_and_takes_little_memory() {
    let side = BigInt::from(10).pow(30);
    let rect = Rect::sized(Point::new(-7, 3), side.clone(), side.clone());
    let solid = Pattern::solid(&rect);
    assert_eq!(solid.population(), (&side * &side).into_parts().1);
    assert_eq!(solid.bounds(), Some(rect));
    assert!(solid.bytes() < 100_000);
}

#[test]
fn a_lone_cell_shows_at_any_zoom() {
    let pattern = Pattern::from_cells([(5, 5, 1)]);
    for shift in [0, 1, 5, 6, 40, 200] {
        let corner: BigInt = BigInt::from(-8) << shift;
        let view = View { origin: Point::new(corner.clone(), corner), shift, width: 20, height: 20 };
        let lit = pattern.as_tree().rasterise(&view).values.iter().filter(|&&value| value != 0).count();
        assert_eq!(lit, 1, "shift {shift}");
    }
}

#[test]
fn a_seed_gives_the_same_soup_in_every_release() {
    assert_eq!(
        [Soup::new(0.5, 1).word(0, 0), Soup::new(0.37, u64::MAX).word(3, 70_000)],
        [1_331_931_666, 3_490_903_107]
    );
}

#[test]
fn a_soup_has_its_density() {
    let rect = Rect::sized(Point::default(), 500, 400);
    for (density, least, most) in [(0.0, 0, 0), (0.1, 19_400, 20_600), (0.5, 99_000, 101_000), (1.0, 200_000, 200_000)]
    {
        let population = u32::try_from(Soup::new(density, 7).pattern(&rect).unwrap().population()).unwrap();
        assert!((least..=most).contains(&population), "{density}: {population}");
    }
}
