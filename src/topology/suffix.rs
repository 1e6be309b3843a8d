//! Reads and writes the grid suffix of a rule, such as `T640,480`, without its colon.

use super::error::GridError;
use super::{Edges, MAX_SIDE, Topology};
use std::{fmt, str::FromStr};

/// One side as it is written, such as `20*+1`.
#[derive(Clone, Copy)]
struct SideSpec {
    length: u32,
    twisted: bool,
    shift: i64,
}

impl FromStr for SideSpec {
    type Err = GridError;

    fn from_str(text: &str) -> Result<Self, GridError> {
        let (length, rest) = text.split_at(text.find(['*', '+', '-']).unwrap_or(text.len()));
        let shift = rest.trim_matches('*');

        Ok(Self {
            length: length.parse().map_err(|_| GridError::InvalidSide { limit: MAX_SIDE })?,
            twisted: rest.contains('*'),
            shift: match shift {
                "" => 0,
                _ => shift.parse().map_err(|_| GridError::InvalidShift)?,
            },
        })
    }
}

impl FromStr for Topology {
    type Err = GridError;

    fn from_str(text: &str) -> Result<Self, GridError> {
        let mut letters = text.chars();
        let letter = letters.next().unwrap_or(' ').to_ascii_uppercase();
        if !"PTKCSAM".contains(letter) {
            return Err(GridError::UnknownKind);
        }
        let sides = letters.as_str();
        let (across, down): (SideSpec, SideSpec) = match sides.split_once([',', 'x']) {
            Some(_) if letter == 'S' => return Err(GridError::SphereWithTwoSizes),
            Some((across, down)) => (across.parse()?, down.parse()?),
            None => {
                let side: SideSpec = sides.parse()?;
                (side, SideSpec { twisted: false, shift: 0, ..side })
            }
        };
        if letter != 'K' && (across.twisted || down.twisted) {
            return Err(GridError::UnexpectedTwist);
        }
        if !"TK".contains(letter) && (across.shift != 0 || down.shift != 0) {
            return Err(GridError::UnexpectedShift);
        }
        let edges = match letter {
            'P' => Edges::Dead,
            'A' => Edges::Alive,
            'M' => Edges::Mirror,
            'C' => Edges::Cross,
            'S' => Edges::Sphere,
            'T' => Edges::Torus { shift_x: across.shift, shift_y: down.shift },
            _ => klein(across, down)?,
        };
        Self::new(across.length, down.length, edges)
    }
}

fn klein(across: SideSpec, down: SideSpec) -> Result<Edges, GridError> {
    let (twisted, straight) = if across.twisted { (across, down) } else { (down, across) };
    if straight.twisted {
        return Err(GridError::TwoTwists);
    }
    if straight.shift != 0 {
        return Err(GridError::ShiftOnUntwistedEdge);
    }
    let shifted = twisted.shift % i64::from(twisted.length.max(1)) != 0;
    Ok(Edges::Klein { flips_x: across.twisted, shifted })
}

impl fmt::Display for Topology {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { width, height, edges } = *self;
        let shift = |by: i64| if by == 0 { String::new() } else { format!("{by:+}") };
        match edges {
            _ if self.is_plane() => Ok(()),
            Edges::Dead => write!(f, "P{width},{height}"),
            Edges::Alive => write!(f, "A{width},{height}"),
            Edges::Mirror => write!(f, "M{width},{height}"),
            Edges::Cross => write!(f, "C{width},{height}"),
            Edges::Sphere => write!(f, "S{width}"),
            Edges::Torus { shift_x, shift_y } => write!(f, "T{width}{},{height}{}", shift(shift_x), shift(shift_y)),
            Edges::Klein { flips_x: true, shifted } => write!(f, "K{width}*{},{height}", shift(shifted.into())),
            Edges::Klein { flips_x: false, shifted } => write!(f, "K{width},{height}*{}", shift(shifted.into())),
        }
    }
}
