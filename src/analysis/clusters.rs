//! Finds the places where a pattern has more than passing spaceships: its clusters of still lifes, oscillators and
//! reactions. A self-constructing spaceship, for example, is a long line of gliders with a small machine at each end.

use crate::engine::Result;
use crate::format::Document;
use crate::geometry::SPACESHIP_MOVES;
use crate::pattern::tile::{BLANK, Plane, Tile};
use crate::pattern::walk::Quadtree;
use crate::{BigInt, Options, Pattern, Point, Progress, Rect, Simulation};
use std::collections::BTreeSet;

/// The common spaceships of Life repeat after this many generations, and have then made one of the [`SPACESHIP_MOVES`].
const SPACESHIP_PERIOD: u32 = 4;
/// The plane is divided into squares, and those that have cells and touch each other form a cluster. The squares have
/// at least 256 cells a side. They are larger if there would be too many squares or clusters.
const MIN_SQUARE_LEVEL: u32 = 8;
const MAX_SQUARES: usize = 200_000;
const MAX_CLUSTERS: usize = 50;
/// The rows and columns of the squares must fit in machine integers.
const MAX_DIVISIONS: u32 = 60;

/// The row and the column of a square.
type Square = (i64, i64);

/// Returns the bounding box of each cluster, from top to bottom.
pub(crate) fn clusters(document: &Document, options: &Options, progress: &Progress) -> Result<Vec<Rect>> {
    let cells = without_spaceships(document, options, progress)?;
    let tree = cells.as_tree();
    let (mut level, mut squares) = occupied_squares(&tree);
    let mut groups = touching_groups(squares.clone());
    while groups.len() > MAX_CLUSTERS {
        level += 1;
        squares = squares.into_iter().map(|(row, column)| (row / 2, column / 2)).collect();
        groups = touching_groups(squares.clone());
    }
    let side = BigInt::from(1) << level;
    let rect_of = |&(row, column): &Square| {
        Rect::sized(tree.origin() + &Point::new(column * &side, row * &side), side.clone(), side.clone())
    };
    let areas = groups.iter().filter_map(|group| group.iter().map(rect_of).reduce(|all, rect| all.union(&rect)));
    Ok(areas.filter_map(|area| cells.cropped(&area).bounds()).collect())
}

/// Removes the cells of each square of 16x16 in which everything merely moves like a common spaceship.
fn without_spaceships(document: &Document, options: &Options, progress: &Progress) -> Result<Pattern> {
    let mut world = Simulation::new(document, options)?;
    world.advance_with(SPACESHIP_PERIOD, progress)?;
    let later = world.into_pattern()?;
    // The present cells go into the first plane, and the later ones into the second.
    let both = document.pattern.map_states(|_| 1).toggled(&later.map_states(|_| 2));
    Ok(both.with_tiles(&|tile| {
        let mut kept = *tile.plane(0);
        for (dx, dy) in SPACESHIP_MOVES {
            let differences = differences(tile.plane(0), tile.plane(1), (dx.into(), dy.into()));
            for (rows, differences) in kept.chunks_mut(16).zip(differences.chunks(16)) {
                let columns = differences.iter().fold(0, |columns, row| columns | row);
                let squares = [0, 16, 32, 48].map(|x| 0xffff_u64 << x);
                let unexplained: u64 = squares.into_iter().filter(|square| columns & square != 0).sum();
                for row in rows {
                    *row &= unexplained;
                }
            }
        }
        Tile { planes: vec![kept] }
    }))
}

/// Marks both ends of each move within a tile that starts or ends with a live cell, but not both.
fn differences(now: &Plane, later: &Plane, (dx, dy): (i64, i64)) -> Plane {
    let moved = |row: u64, dx: i64| if dx >= 0 { row << dx } else { row >> -dx };
    let mut differences = BLANK;
    for (from, &row) in now.iter().enumerate() {
        if let Some(to) = from.checked_add_signed(dy as isize).filter(|&to| to < later.len()) {
            let at_the_end = moved(row, dx) ^ later[to] & moved(u64::MAX, dx);
            differences[to] |= at_the_end;
            differences[from] |= moved(at_the_end, -dx);
        }
    }
    differences
}

/// Divides the tree as finely as the limits allow. Returns the level of the squares, and those that have cells.
fn occupied_squares(tree: &impl Quadtree) -> (u32, BTreeSet<Square>) {
    let mut level = tree.level();
    let mut squares: Vec<(Square, _)> = tree.root().map(|root| ((0, 0), root)).into_iter().collect();
    while level > MIN_SQUARE_LEVEL && tree.level() - level < MAX_DIVISIONS && 4 * squares.len() <= MAX_SQUARES {
        let mut smaller = Vec::new();
        for ((row, column), id) in squares {
            for (quadrant, child) in (0..).zip(tree.children(id)) {
                if let Some(child) = child {
                    smaller.push(((2 * row + quadrant / 2, 2 * column + quadrant % 2), child));
                }
            }
        }
        squares = smaller;
        level -= 1;
    }
    (level, squares.into_iter().map(|(square, _)| square).collect())
}

fn touching_groups(mut squares: BTreeSet<Square>) -> Vec<Vec<Square>> {
    let mut groups = Vec::new();
    while let Some(first) = squares.pop_first() {
        let mut group = vec![first];
        let mut visited = 0;
        while let Some(&(row, column)) = group.get(visited) {
            let around = (0..9).map(|place| (row + place / 3 - 1, column + place % 3 - 1));
            group.extend(around.filter(|square| squares.remove(square)));
            visited += 1;
        }
        groups.push(group);
    }
    groups
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Rule;
    use crate::testing::{GLIDER, R_PENTOMINO, pattern};

    fn clusters_of(parts: &[Pattern]) -> Vec<Rect> {
        let cells = parts.iter().fold(Pattern::default(), |cells, part| cells.overlaid(part));
        clusters(&Document::new(cells, Rule::default()), &Options::default(), &Progress::default()).unwrap()
    }

    fn placed(text: &str, x: i64, y: i64) -> Pattern {
        pattern(text).translated(&Point::new(x, y))
    }

    #[test]
    fn the_ends_of_a_line_of_gliders_are_separate_clusters() {
        let gliders: Vec<Pattern> = (3..200).map(|glider| placed(GLIDER, 23 * glider, 23 * glider)).collect();
        assert_eq!(clusters_of(&gliders), []);
        let ends = [placed("2o$2o9$3o!", 0, 0), placed(R_PENTOMINO, 5000, 5000)];
        assert_eq!(clusters_of(&[&gliders[..], &ends[..]].concat()), ends.map(|end| end.bounds().unwrap()));
    }

    #[test]
    fn very_many_clusters_are_joined_into_a_few_that_hold_them_all() {
        let blocks: Vec<Pattern> = (0..120).map(|block| placed("2o$2o!", block * block * 700, 0)).collect();
        let found = clusters_of(&blocks);
        assert!((2..=MAX_CLUSTERS).contains(&found.len()), "{}", found.len());
        assert!(blocks.iter().all(|block| found.iter().any(|cluster| cluster.covers(&block.bounds().unwrap()))));
    }
}
