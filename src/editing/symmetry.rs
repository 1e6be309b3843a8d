//! Catagolue's symmetries, for drawing and for soups. Each is a group of maps about a centre cell. An even one has
//! its centre on that cell's top or left edge.

use crate::pattern::{PatternBuilder, Turn};
use crate::rule::look::Lattice;
use crate::{Pattern, Point, Rect, Soup};

/// Turning hexagons goes a cell at a time, which is too slow for a soup with longer sides.
const LONGEST_HEXAGONAL_SIDE: i64 = 2048;

/// The new x, and the new y, each as its share of x, its share of y and a constant.
#[derive(Clone, Copy, PartialEq)]
struct Map([[i64; 3]; 2]);

const SAME: Map = Map([[1, 0, 0], [0, 1, 0]]);
const HALF_1: Map = Map([[-1, 0, 0], [0, -1, 0]]);
const HALF_2: Map = Map([[-1, 0, 0], [0, -1, -1]]);
const HALF_4: Map = Map([[-1, 0, -1], [0, -1, -1]]);
const QUARTER_1: Map = Map([[0, -1, 0], [1, 0, 0]]);
const QUARTER_4: Map = Map([[0, -1, -1], [1, 0, 0]]);
const ACROSS_1: Map = Map([[-1, 0, 0], [0, 1, 0]]);
const ACROSS_2: Map = Map([[-1, 0, -1], [0, 1, 0]]);
const UPSIDE_DOWN_1: Map = Map([[1, 0, 0], [0, -1, 0]]);
const UPSIDE_DOWN_2: Map = Map([[1, 0, 0], [0, -1, -1]]);
const DIAGONAL: Map = Map([[0, 1, 0], [1, 0, 0]]);
const OTHER_DIAGONAL: Map = Map([[0, -1, 0], [-1, 0, 0]]);
const SIXTH: Map = Map([[1, -1, 0], [1, 0, 0]]);
const THIRD_1: Map = Map([[0, -1, 0], [1, -1, 0]]);
const THIRD_3: Map = Map([[0, -1, -1], [1, -1, 0]]);

impl Map {
    fn of(self, (x, y): (i64, i64)) -> (i64, i64) {
        self.0.map(|[of_x, of_y, constant]| of_x * x + of_y * y + constant).into()
    }

    fn after(self, Self([x, y]): Self) -> Self {
        Self(self.0.map(|[of_x, of_y, constant]| {
            [of_x * x[0] + of_y * y[0], of_x * x[1] + of_y * y[1], of_x * x[2] + of_y * y[2] + constant]
        }))
    }

    fn is_mirror(self) -> bool {
        let [x, y] = self.0;
        x[0] * y[1] < x[1] * y[0]
    }

    /// Whether it takes squares to squares, so that whole tiles can be turned.
    fn is_square(self) -> bool {
        self.0.iter().all(|[of_x, of_y, _]| of_x * of_y == 0)
    }

    /// Cells that are too far out for machine integers have no image on hexagons.
    fn image(self, cells: &Pattern) -> Pattern {
        let [[x_of_x, x_of_y, dx], [y_of_x, y_of_y, dy]] = self.0;
        if !self.is_square() {
            let near = cells.cropped(&Rect::spanning(
                &Point::new(-1_i64 << 58, -1_i64 << 58),
                &Point::new(1_i64 << 58, 1_i64 << 58),
            ));
            let image = |(x, y, state)| (self.of((x, y)).0, self.of((x, y)).1, state);
            return Pattern::from_cells(near.cells_from(&Point::default()).into_iter().map(image));
        }
        let turns =
            [(x_of_x == 0, Turn::Transpose), (x_of_x + x_of_y < 0, Turn::FlipX), (y_of_x + y_of_y < 0, Turn::FlipY)];
        let turns = turns.into_iter().filter(|(applies, _)| *applies);
        turns.fold(cells.clone(), |cells, (_, turn)| cells.turned(turn)).translated(&Point::new(dx, dy))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Suits {
    Squares,
    Hexagons,
    Both,
}

struct Kind {
    name: &'static str,
    about: &'static str,
    suits: Suits,
    generators: &'static [Map],
}

const fn kind(name: &'static str, about: &'static str, suits: Suits, generators: &'static [Map]) -> Kind {
    Kind { name, about, suits, generators }
}

static KINDS: [Kind; 26] = [
    kind("C1", "No symmetry", Suits::Both, &[]),
    kind("D2_+1", "Top and bottom, odd", Suits::Squares, &[UPSIDE_DOWN_1]),
    kind("D2_+2", "Top and bottom, even", Suits::Squares, &[UPSIDE_DOWN_2]),
    kind("D2_+1", "Left and right, odd", Suits::Squares, &[ACROSS_1]),
    kind("D2_+2", "Left and right, even", Suits::Squares, &[ACROSS_2]),
    kind("D2_x", "A diagonal mirror", Suits::Both, &[DIAGONAL]),
    kind("D2_xo", "A mirror through corners", Suits::Hexagons, &[OTHER_DIAGONAL]),
    kind("D4_+1", "Both mirrors, odd", Suits::Squares, &[UPSIDE_DOWN_1, ACROSS_1]),
    kind("D4_+2", "Both mirrors, odd and even", Suits::Squares, &[UPSIDE_DOWN_1, ACROSS_2]),
    kind("D4_+4", "Both mirrors, even", Suits::Squares, &[UPSIDE_DOWN_2, ACROSS_2]),
    kind("D4_x1", "Both diagonals, odd", Suits::Both, &[DIAGONAL, HALF_1]),
    kind("D4_x4", "Both diagonals, even", Suits::Both, &[DIAGONAL, HALF_4]),
    kind("C2_1", "Half turn, odd", Suits::Both, &[HALF_1]),
    kind("C2_2", "Half turn, odd and even", Suits::Squares, &[HALF_2]),
    kind("C2_4", "Half turn, even", Suits::Both, &[HALF_4]),
    kind("C4_1", "Quarter turn, odd", Suits::Squares, &[QUARTER_1]),
    kind("C4_4", "Quarter turn, even", Suits::Squares, &[QUARTER_4]),
    kind("D8_1", "Kaleidoscope, odd", Suits::Squares, &[QUARTER_1, DIAGONAL]),
    kind("D8_4", "Kaleidoscope, even", Suits::Squares, &[QUARTER_4, DIAGONAL]),
    kind("C3_1", "Threefold, about a cell", Suits::Hexagons, &[THIRD_1]),
    kind("C3_3", "Threefold, about a corner", Suits::Hexagons, &[THIRD_3]),
    kind("C6", "Sixfold", Suits::Hexagons, &[SIXTH]),
    kind("D6_1", "Three mirrors, through cells", Suits::Hexagons, &[THIRD_1, DIAGONAL]),
    kind("D6_1o", "Three mirrors, through corners", Suits::Hexagons, &[THIRD_1, OTHER_DIAGONAL]),
    kind("D6_3", "Three mirrors, about a corner", Suits::Hexagons, &[THIRD_3, Map([[0, -1, -1], [-1, 0, -1]])]),
    kind("D12", "Snowflake", Suits::Hexagons, &[SIXTH, DIAGONAL]),
];

/// The default is none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Symmetry(usize);

impl Symmetry {
    pub(crate) const NONE: Self = Self(0);

    pub(crate) fn all_on(lattice: Lattice) -> impl Iterator<Item = Self> {
        let unsuited = if lattice == Lattice::Hexagonal { Suits::Squares } else { Suits::Hexagons };
        (0..KINDS.len()).filter(move |&index| KINDS[index].suits != unsuited).map(Self)
    }

    /// None, if the lattice does not have it.
    pub(crate) fn on(self, lattice: Lattice) -> Self {
        Self::all_on(lattice).find(|&symmetry| symmetry == self).unwrap_or_default()
    }

    pub(crate) fn name(self) -> &'static str {
        KINDS[self.0].name
    }

    pub(crate) fn about(self) -> &'static str {
        KINDS[self.0].about
    }

    fn maps(self) -> Vec<Map> {
        let (mut maps, mut visited) = (vec![SAME], 0);
        while let Some(&map) = maps.get(visited) {
            for product in KINDS[self.0].generators.iter().map(|generator| generator.after(map)) {
                maps.extend((!maps.contains(&product)).then_some(product));
            }
            visited += 1;
        }
        maps
    }

    /// The point that stays put, from the corner of the centre cell, and the direction of each mirror through it.
    pub(crate) fn guides(self) -> ([f64; 2], Vec<[f64; 2]>) {
        let maps = self.maps();
        let middle =
            [0, 1].map(|axis| 0.5 + maps.iter().map(|map| map.0[axis][2]).sum::<i64>() as f64 / maps.len() as f64);
        // A step plus its image lies along the mirror, and this step is square to none of them.
        let along = |map: &Map| [0, 1].map(|axis| ([5, 1][axis] + 5 * map.0[axis][0] + map.0[axis][1]) as f64);
        (middle, maps.iter().filter(|map| map.is_mirror()).map(along).collect())
    }

    /// The cells together with all their images.
    pub(crate) fn spread(self, cells: &Pattern, centre: &Point) -> Pattern {
        if self == Self::NONE {
            return cells.clone();
        }
        let about_origin = cells.translated(&(&Point::default() - centre));
        let images = self.maps().into_iter().map(|map| map.image(&about_origin));
        images.fold(Pattern::default(), |all, image| all.overlaid(&image)).translated(centre)
    }

    /// A soup in as much of `rect` as is symmetric. `None` if that is too large.
    pub(crate) fn soup(self, soup: Soup, rect: &Rect, centre: &Point) -> Option<Pattern> {
        let (maps, area) = (self.maps(), rect.relative_to(centre)?);
        let longest = if maps.iter().all(|map| map.is_square()) { 1 << 28 } else { LONGEST_HEXAGONAL_SIDE };
        if [area.left, area.top, area.right, area.bottom].iter().any(|edge| edge.abs() > longest) {
            return None;
        }
        // Each is a sum that may not be negative, by its share of x, its share of y and a constant. A cell is chosen
        // at random if all its images are in the area, and none of them comes later by rows.
        let row = 8 * longest;
        let limits = maps.iter().flat_map(|&Map([x, y])| {
            [
                [x[0], x[1], x[2] - area.left],
                [-x[0], -x[1], area.right - 1 - x[2]],
                [y[0], y[1], y[2] - area.top],
                [-y[0], -y[1], area.bottom - 1 - y[2]],
                [1 - x[0] - row * y[0], row - x[1] - row * y[1], -x[2] - row * y[2]],
            ]
        });
        let (limits, mut chosen): (Vec<_>, _) = (limits.collect(), PatternBuilder::default());
        for y in area.top..area.bottom {
            let (mut first, mut last) = (area.left, area.right - 1);
            for (of_x, rest) in limits.iter().map(|&[of_x, of_y, constant]| (of_x, of_y * y + constant)) {
                match of_x {
                    0 => last = if rest < 0 { area.left - 1 } else { last },
                    1.. => first = first.max(-rest.div_euclid(of_x)),
                    _ => last = last.min(rest.div_euclid(-of_x)),
                }
            }
            if first <= last {
                chosen.add_run(first, y, last + 1 - first, 1);
            }
        }
        Some(self.spread(&soup.pattern(rect)?.within(&chosen.finish(centre)), centre))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::format::Document;
    use crate::{Options, Simulation};

    #[test]
    fn a_symmetric_soup_fills_its_area_and_stays_symmetric_as_it_runs() {
        let (centre, rect) = (Point::new(-10, 73), Rect::sized(Point::new(-70, 13), 120, 120));
        for (lattice, law) in [(Lattice::Square, "B3/S23"), (Lattice::Hexagonal, "B2/S34H")] {
            for symmetry in Symmetry::all_on(lattice) {
                let (name, order) = (symmetry.name(), symmetry.maps().len());
                assert_eq!(name[1..].split('_').next().unwrap(), order.to_string());
                let [full, cells] =
                    [1.0, 0.3].map(|density| symmetry.soup(Soup::new(density, 5), &rect, &centre).unwrap());
                let [area, alive] = [&full, &cells].map(|cells| u32::try_from(cells.population()).unwrap());
                assert!(rect.covers(&full.bounds().unwrap()) && area > 10_000, "{name}");
                assert!((26..34).contains(&(100 * alive / area)), "{name}");
                let mut world =
                    Simulation::new(&Document::new(cells, law.parse().unwrap()), &Options::default()).unwrap();
                let later = world.advance(5).and_then(|()| world.pattern()).unwrap();
                assert_eq!(symmetry.spread(&later, &centre), later, "{name}");
            }
        }
    }
}
