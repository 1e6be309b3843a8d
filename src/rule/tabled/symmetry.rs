//! The neighbourhoods of a table, and the symmetries that each can have.

use super::error::TableError;

pub(super) struct TableNeighbourhood {
    pub name: &'static str,
    /// The neighbours in the order of a table's line, which is clockwise.
    pub offsets: &'static [(i64, i64)],
    symmetries: &'static [&'static str],
}

pub(super) const NEIGHBOURHOODS: [TableNeighbourhood; 4] = [
    TableNeighbourhood {
        name: "vonNeumann",
        offsets: &[(0, -1), (1, 0), (0, 1), (-1, 0)],
        symmetries: &["none", "rotate4", "rotate4reflect", "reflect_horizontal", "permute"],
    },
    TableNeighbourhood {
        name: "Moore",
        offsets: &[(0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1)],
        symmetries: &[
            "none",
            "rotate4",
            "rotate8",
            "rotate4reflect",
            "rotate8reflect",
            "reflect_horizontal",
            "permute",
        ],
    },
    TableNeighbourhood {
        name: "hexagonal",
        offsets: &[(0, -1), (1, 0), (1, 1), (0, 1), (-1, 0), (-1, -1)],
        symmetries: &["none", "rotate2", "rotate3", "rotate6", "rotate6reflect", "permute"],
    },
    TableNeighbourhood {
        name: "oneDimensional",
        offsets: &[(-1, 0), (1, 0)],
        symmetries: &["none", "reflect", "permute"],
    },
];

pub(super) enum TableSymmetry {
    /// The rotations and reflections. Each lists, for every position, which of the line's neighbours moves there.
    Orders(Vec<Vec<usize>>),
    AnyOrder,
}

impl TableNeighbourhood {
    pub(super) fn symmetry(&self, name: &str) -> Result<TableSymmetry, TableError> {
        let Some(&name) = self.symmetries.iter().find(|known| known.eq_ignore_ascii_case(name)) else {
            return Err(TableError::UnknownSymmetry { neighbourhood: self.name, known: self.symmetries });
        };
        let size = self.offsets.len();
        let (turns, reflects) = match name {
            "permute" => return Ok(TableSymmetry::AnyOrder),
            "reflect" => (2, false),
            _ => (name.trim_matches(|c: char| !c.is_ascii_digit()).parse().unwrap_or(1), name.contains("reflect")),
        };
        let mut orders: Vec<Vec<usize>> = Vec::new();
        for shift in (0..size).step_by(size / turns) {
            orders.push((0..size).map(|position| (shift + position) % size).collect());
            if reflects {
                orders.push((0..size).map(|position| (shift + size - position) % size).collect());
            }
        }
        Ok(TableSymmetry::Orders(orders))
    }

    /// Returns whether a symmetry includes every rotation and reflection of the square.
    pub(super) fn is_fully_symmetric(&self, symmetry: &TableSymmetry) -> bool {
        let is_square = self.offsets.len().is_multiple_of(4);
        match symmetry {
            TableSymmetry::AnyOrder => is_square,
            TableSymmetry::Orders(orders) => is_square && orders.len() >= 8 && orders[1][0] == 0,
        }
    }
}
