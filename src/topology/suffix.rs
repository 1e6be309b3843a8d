//! The grid suffix of a rule, such as `T640,480`, without its colon.

use super::{Edges, MAX_SIDE, Topology};
use std::{fmt, str::FromStr};

#[derive(Clone, Copy)]
struct Side {
    length: u32,
    twisted: bool,
    shift: i64,
}

impl FromStr for Side {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (length, rest) = text.split_at(text.find(['*', '+', '-']).unwrap_or(text.len()));
        let shift = rest.trim_matches('*');
        let not_a_size = || format!("a side of the grid must be a number from 0 to {MAX_SIDE}");
        Ok(Self {
            length: length.parse().map_err(|_| not_a_size())?,
            twisted: rest.contains('*'),
            shift: match shift {
                "" => 0,
                _ => shift.parse().map_err(|_| "a shift is written like +5 or -3")?,
            },
        })
    }
}

impl FromStr for Topology {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut letters = text.chars();
        let letter = letters.next().unwrap_or(' ').to_ascii_uppercase();
        if !"PTKCSAM".contains(letter) {
            return Err("a grid starts with P, T, K, C, S, A or M, as in :T640,480".into());
        }
        let sides = letters.as_str();
        let (across, down): (Side, Side) = match sides.split_once([',', 'x']) {
            Some(_) if letter == 'S' => return Err("a sphere takes one size, as in :S100".into()),
            Some((across, down)) => (across.parse()?, down.parse()?),
            None => {
                let side: Side = sides.parse()?;
                (side, Side { twisted: false, shift: 0, ..side })
            }
        };
        if letter != 'K' && (across.twisted || down.twisted) {
            return Err("only a Klein bottle has a twist (*)".into());
        }
        if !"TK".contains(letter) && (across.shift != 0 || down.shift != 0) {
            return Err("only a torus or a Klein bottle has a shift".into());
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

fn klein(across: Side, down: Side) -> Result<Edges, String> {
    let (twisted, straight) = if across.twisted { (across, down) } else { (down, across) };
    if straight.twisted {
        return Err("a Klein bottle has one twist; for two, use a cross-surface (:C)".into());
    }
    if straight.shift != 0 {
        return Err("a Klein bottle's shift belongs on the twisted edge".into());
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
