//! Catagolue's symmetries, for drawing and for soups. Each [`Symmetry`] is a group of rotations and reflections about a
//! centre cell. An odd symmetry is centred on the middle of that cell, and an even one on its top or left edge.

use crate::pattern::{Orientation, PatternBuilder};
use crate::rule::look::Lattice;
use crate::{Pattern, Point, Rect, Soup};

/// A hexagonal pattern is rotated one cell at a time, which is too slow for a soup with longer sides.
const MAX_HEXAGONAL_SIDE: i64 = 2048;

/// An affine map. Its two rows give the new x and the new y, each as a factor for x, a factor for y and a constant.
#[derive(Clone, Copy, PartialEq)]
struct Transform([[i64; 3]; 2]);

const IDENTITY: Transform = Transform([[1, 0, 0], [0, 1, 0]]);
const HALF_1: Transform = Transform([[-1, 0, 0], [0, -1, 0]]);
const HALF_2: Transform = Transform([[-1, 0, 0], [0, -1, -1]]);
const HALF_4: Transform = Transform([[-1, 0, -1], [0, -1, -1]]);
const QUARTER_1: Transform = Transform([[0, -1, 0], [1, 0, 0]]);
const QUARTER_4: Transform = Transform([[0, -1, -1], [1, 0, 0]]);
const ACROSS_1: Transform = Transform([[-1, 0, 0], [0, 1, 0]]);
const ACROSS_2: Transform = Transform([[-1, 0, -1], [0, 1, 0]]);
const UPSIDE_DOWN_1: Transform = Transform([[1, 0, 0], [0, -1, 0]]);
const UPSIDE_DOWN_2: Transform = Transform([[1, 0, 0], [0, -1, -1]]);
const DIAGONAL: Transform = Transform([[0, 1, 0], [1, 0, 0]]);
const OTHER_DIAGONAL: Transform = Transform([[0, -1, 0], [-1, 0, 0]]);
const SIXTH: Transform = Transform([[1, -1, 0], [1, 0, 0]]);
const THIRD_1: Transform = Transform([[0, -1, 0], [1, -1, 0]]);
const THIRD_3: Transform = Transform([[0, -1, -1], [1, -1, 0]]);

impl Transform {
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

    /// Transforms a pattern. A hexagonal transform leaves out the cells that are too far away for machine integers.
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
        let orientation =
            Orientation { transposes: x_of_x == 0, flips_x: x_of_x + x_of_y < 0, flips_y: y_of_x + y_of_y < 0 };
        orientation.of_pattern(cells).translated(&Point::new(dx, dy))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Lattices {
    Squares,
    Hexagons,
    Both,
}

struct SymmetryGroup {
    name: &'static str,
    about: &'static str,
    lattices: Lattices,
    generators: &'static [Transform],
}

const fn group(
    name: &'static str,
    about: &'static str,
    lattices: Lattices,
    generators: &'static [Transform],
) -> SymmetryGroup {
    SymmetryGroup { name, about, lattices, generators }
}

static GROUPS: [SymmetryGroup; 26] = [
    group("C1", "No symmetry", Lattices::Both, &[]),
    group("D2_+1", "Top and bottom, odd", Lattices::Squares, &[UPSIDE_DOWN_1]),
    group("D2_+2", "Top and bottom, even", Lattices::Squares, &[UPSIDE_DOWN_2]),
    group("D2_+1", "Left and right, odd", Lattices::Squares, &[ACROSS_1]),
    group("D2_+2", "Left and right, even", Lattices::Squares, &[ACROSS_2]),
    group("D2_x", "A diagonal mirror", Lattices::Both, &[DIAGONAL]),
    group("D2_xo", "A mirror through corners", Lattices::Hexagons, &[OTHER_DIAGONAL]),
    group("D4_+1", "Both mirrors, odd", Lattices::Squares, &[UPSIDE_DOWN_1, ACROSS_1]),
    group("D4_+2", "Both mirrors, odd and even", Lattices::Squares, &[UPSIDE_DOWN_1, ACROSS_2]),
    group("D4_+4", "Both mirrors, even", Lattices::Squares, &[UPSIDE_DOWN_2, ACROSS_2]),
    group("D4_x1", "Both diagonals, odd", Lattices::Both, &[DIAGONAL, HALF_1]),
    group("D4_x4", "Both diagonals, even", Lattices::Both, &[DIAGONAL, HALF_4]),
    group("C2_1", "Half turn, odd", Lattices::Both, &[HALF_1]),
    group("C2_2", "Half turn, odd and even", Lattices::Squares, &[HALF_2]),
    group("C2_4", "Half turn, even", Lattices::Both, &[HALF_4]),
    group("C4_1", "Quarter turn, odd", Lattices::Squares, &[QUARTER_1]),
    group("C4_4", "Quarter turn, even", Lattices::Squares, &[QUARTER_4]),
    group("D8_1", "Kaleidoscope, odd", Lattices::Squares, &[QUARTER_1, DIAGONAL]),
    group("D8_4", "Kaleidoscope, even", Lattices::Squares, &[QUARTER_4, DIAGONAL]),
    group("C3_1", "Threefold, about a cell", Lattices::Hexagons, &[THIRD_1]),
    group("C3_3", "Threefold, about a corner", Lattices::Hexagons, &[THIRD_3]),
    group("C6", "Sixfold", Lattices::Hexagons, &[SIXTH]),
    group("D6_1", "Three mirrors, through cells", Lattices::Hexagons, &[THIRD_1, DIAGONAL]),
    group("D6_1o", "Three mirrors, through corners", Lattices::Hexagons, &[THIRD_1, OTHER_DIAGONAL]),
    group(
        "D6_3",
        "Three mirrors, about a corner",
        Lattices::Hexagons,
        &[THIRD_3, Transform([[0, -1, -1], [-1, 0, -1]])],
    ),
    group("D12", "Snowflake", Lattices::Hexagons, &[SIXTH, DIAGONAL]),
];

/// One of the symmetry groups. The default is no symmetry.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Symmetry(usize);

impl Symmetry {
    pub(crate) const NONE: Self = Self(0);

    pub(crate) fn all_on(lattice: Lattice) -> impl Iterator<Item = Self> {
        let unsuited = if lattice == Lattice::Hexagonal { Lattices::Squares } else { Lattices::Hexagons };
        (0..GROUPS.len()).filter(move |&index| GROUPS[index].lattices != unsuited).map(Self)
    }

    /// Returns the four symmetries that are most used for painting.
    pub(crate) fn commonest_on(lattice: Lattice) -> Vec<Self> {
        let wanted = match lattice {
            Lattice::Hexagonal => ["A diagonal mirror", "Threefold, about a cell", "Sixfold", "Snowflake"],
            _ => ["Left and right, even", "Both mirrors, even", "Quarter turn, even", "Kaleidoscope, even"],
        };
        Self::all_on(lattice).filter(|symmetry| wanted.contains(&symmetry.about())).collect()
    }

    /// Returns this symmetry if the lattice has it, and otherwise [`Self::NONE`].
    pub(crate) fn on(self, lattice: Lattice) -> Self {
        Self::all_on(lattice).find(|&symmetry| symmetry == self).unwrap_or_default()
    }

    pub(crate) fn name(self) -> &'static str {
        GROUPS[self.0].name
    }

    pub(crate) fn about(self) -> &'static str {
        GROUPS[self.0].about
    }

    fn maps(self) -> Vec<Transform> {
        let mut maps = vec![IDENTITY];
        let mut visited = 0;
        while let Some(&map) = maps.get(visited) {
            for product in GROUPS[self.0].generators.iter().map(|generator| generator.after(map)) {
                if !maps.contains(&product) {
                    maps.push(product);
                }
            }
            visited += 1;
        }
        maps
    }

    /// Returns the fixed point, relative to the corner of the centre cell, and the direction of each mirror line.
    pub(crate) fn guides(self) -> ([f64; 2], Vec<[f64; 2]>) {
        let maps = self.maps();
        let middle =
            [0, 1].map(|axis| 0.5 + maps.iter().map(|map| map.0[axis][2]).sum::<i64>() as f64 / maps.len() as f64);
        // A vector plus its reflection lies along the mirror line. The vector (5, 1) is perpendicular to none of the
        // lines, so the sum is never zero.
        let along = |map: &Transform| [0, 1].map(|axis| ([5, 1][axis] + 5 * map.0[axis][0] + map.0[axis][1]) as f64);
        (middle, maps.iter().filter(|map| map.is_mirror()).map(along).collect())
    }

    /// Returns the cells together with all their rotations and reflections.
    pub(crate) fn spread(self, cells: &Pattern, centre: &Point) -> Pattern {
        if self == Self::NONE {
            return cells.clone();
        }
        let about_origin = cells.translated(&(&Point::default() - centre));
        let images = self.maps().into_iter().map(|map| map.image(&about_origin));
        images.fold(Pattern::default(), |all, image| all.overlaid(&image)).translated(centre)
    }

    /// Returns a soup that fills the symmetric part of `rect`, or `None` if `rect` is too large.
    pub(crate) fn soup(self, soup: Soup, rect: &Rect, centre: &Point) -> Option<Pattern> {
        let maps = self.maps();
        let area = rect.relative_to(centre)?;
        let longest = if maps.iter().all(|map| map.is_square()) { 1 << 28 } else { MAX_HEXAGONAL_SIDE };
        if [area.left, area.top, area.right, area.bottom].iter().any(|edge| edge.abs() > longest) {
            return None;
        }
        // A cell is chosen at random if all its images lie in the area, and none of them comes later in reading order.
        // Each of these conditions is an inequality `a * x + b * y + c >= 0`, which is stored as `[a, b, c]`.
        let row = 8 * longest;
        let limits = maps.iter().flat_map(|&Transform([x, y])| {
            [
                [x[0], x[1], x[2] - area.left],
                [-x[0], -x[1], area.right - 1 - x[2]],
                [y[0], y[1], y[2] - area.top],
                [-y[0], -y[1], area.bottom - 1 - y[2]],
                [1 - x[0] - row * y[0], row - x[1] - row * y[1], -x[2] - row * y[2]],
            ]
        });
        let limits: Vec<_> = limits.collect();
        let mut chosen = PatternBuilder::default();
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
        let centre = Point::new(-10, 73);
        let rect = Rect::sized(Point::new(-70, 13), 120, 120);
        for (lattice, text) in [(Lattice::Square, "B3/S23"), (Lattice::Hexagonal, "B2/S34H")] {
            for symmetry in Symmetry::all_on(lattice) {
                let name = symmetry.name();
                let order = symmetry.maps().len();
                assert_eq!(name[1..].split('_').next().unwrap(), order.to_string());
                let [full, cells] =
                    [1.0, 0.3].map(|density| symmetry.soup(Soup::new(density, 5), &rect, &centre).unwrap());
                let [area, alive] = [&full, &cells].map(|cells| u32::try_from(cells.population()).unwrap());
                assert!(rect.covers(&full.bounds().unwrap()) && area > 10_000, "{name}");
                assert!((26..34).contains(&(100 * alive / area)), "{name}");
                let mut world =
                    Simulation::new(&Document::new(cells, text.parse().unwrap()), &Options::default()).unwrap();
                let later = world.advance(5).and_then(|()| world.pattern()).unwrap();
                assert_eq!(symmetry.spread(&later, &centre), later, "{name}");
            }
        }
    }
}
