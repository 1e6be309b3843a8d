//! The neighbourhood shapes of Larger than Life, which give each cell within the range a weight.

use crate::rule::error::SpellingError;
use crate::rule::look::Lattice;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum RangeShape {
    Square,
    Diamond,
    Circle,
    Euclidean,
    OddSquares,
    EvenSquares,
    Cross,
    Saltire,
    Star,
    Hash,
    Hexagon,
    Asterisk,
    Tripod,
    Triangle,
    Gaussian,
    /// `digits` are hexadecimal, with a bit for each cell but the centre.
    Custom {
        digits: Vec<u8>,
        lattice: Lattice,
    },
    /// `digits` has one or two hexadecimal digits for each cell, and their highest bit is the sign.
    Weighted {
        digits: Vec<u8>,
        by_state: Option<Vec<u8>>,
        lattice: Lattice,
    },
}

pub(super) const LETTERS: [(char, RangeShape); 15] = [
    ('M', RangeShape::Square),
    ('N', RangeShape::Diamond),
    ('C', RangeShape::Circle),
    ('2', RangeShape::Euclidean),
    ('B', RangeShape::OddSquares),
    ('D', RangeShape::EvenSquares),
    ('+', RangeShape::Cross),
    ('X', RangeShape::Saltire),
    ('*', RangeShape::Star),
    ('#', RangeShape::Hash),
    ('H', RangeShape::Hexagon),
    ('A', RangeShape::Asterisk),
    ('3', RangeShape::Tripod),
    ('L', RangeShape::Triangle),
    ('G', RangeShape::Gaussian),
];

pub(super) fn hexadecimal(text: &str) -> Result<Vec<u8>, SpellingError<'_>> {
    let digits: Option<Vec<u8>> = text.chars().map(|digit| Some(digit.to_digit(16)? as u8)).collect();
    digits.ok_or_else(|| SpellingError::new(text, "expected hexadecimal digits"))
}

impl RangeShape {
    /// Parses the lower-case text from after the N to the end of the rule.
    pub(super) fn parse(text: &str, radius: i64, states: u16) -> Result<Self, SpellingError<'_>> {
        if let Some((_, outline)) = LETTERS.iter().find(|(letter, _)| text.eq_ignore_ascii_case(&letter.to_string())) {
            return Ok(outline.clone());
        }
        let (body, lattice) = match (text.strip_suffix('h'), text.strip_suffix('l')) {
            (Some(body), _) => (body, Lattice::Hexagonal),
            (_, Some(body)) => (body, Lattice::Triangular),
            _ => (text, Lattice::Square),
        };
        let cells = (2 * radius as usize + 1).pow(2);
        let parse_digits = |text, lengths: &[usize], what: &str| match hexadecimal(text)? {
            digits if lengths.contains(&digits.len()) => Ok(digits),
            digits => Err(SpellingError::new(text, format!("{what} {} digits, not {}", lengths[0], digits.len()))),
        };
        if let Some(digits) = body.strip_prefix('@') {
            return Ok(Self::Custom { digits: parse_digits(digits, &[cells / 4], "this range needs")?, lattice });
        }
        let Some(weights) = body.strip_prefix('w') else {
            return Err(SpellingError::new(
                text,
                "after N comes one of M N C 2 B D + X * # H A 3 L G, or @ or W with digits",
            ));
        };
        let (by_cell, by_state) =
            weights.split_once(',').map_or((weights, None), |(cells, states)| (cells, Some(states)));
        Ok(Self::Weighted {
            digits: parse_digits(by_cell, &[cells, 2 * cells], "this range needs once or twice")?,
            by_state: by_state
                .map(|text| parse_digits(text, &[states.into()], "the states' weights need"))
                .transpose()?,
            lattice,
        })
    }

    pub(super) fn spelling(&self) -> String {
        let spelled = |digits: &[u8]| digits.iter().map(|digit| format!("{digit:X}")).collect::<String>();
        let suffix = ["", "H", "L"][self.lattice() as usize];
        match self {
            Self::Custom { digits, .. } => format!("@{}{suffix}", spelled(digits)),
            Self::Weighted { digits, by_state: None, .. } => format!("W{}{suffix}", spelled(digits)),
            Self::Weighted { digits, by_state: Some(weights), .. } => {
                format!("W{},{}{suffix}", spelled(digits), spelled(weights))
            }
            _ => LETTERS.iter().filter(|(_, outline)| outline == self).map(|(letter, _)| letter).collect(),
        }
    }

    pub(super) fn max_radius(&self) -> i64 {
        match self {
            Self::Gaussian => 50,
            Self::Triangle => 250,
            _ => 500,
        }
    }

    pub(super) fn lattice(&self) -> Lattice {
        match self {
            Self::Hexagon | Self::Asterisk | Self::Tripod => Lattice::Hexagonal,
            Self::Triangle => Lattice::Triangular,
            Self::Custom { lattice, .. } | Self::Weighted { lattice, .. } => *lattice,
            _ => Lattice::Square,
        }
    }

    /// The weight at an offset. `dx` and `dy` must be within the radius, except that `dx` may be twice that for
    /// triangles.
    pub(super) fn weight(&self, radius: i64, dx: i64, dy: i64) -> i32 {
        let across = dx.abs();
        let down = dy.abs();
        let side = 2 * radius + 1;
        let index = ((dy + radius) * side + dx + radius) as usize;
        i32::from(match self {
            Self::Square => true,
            Self::Diamond => across + down <= radius,
            Self::Circle => dx * dx + dy * dy <= radius * radius + radius,
            Self::Euclidean => dx * dx + dy * dy <= radius * radius,
            Self::OddSquares => (across + down) % 2 == 1,
            Self::EvenSquares => (across + down) % 2 == 0,
            Self::Cross => dx == 0 || dy == 0,
            Self::Saltire => across == down,
            Self::Star => dx == 0 || dy == 0 || across == down,
            Self::Hash => across == 1 || down == 1,
            Self::Hexagon => (dx - dy).abs() <= radius,
            Self::Asterisk => dx == 0 || dy == 0 || dx == dy,
            Self::Tripod => dx == 0 && dy < 0 || dy == 0 && dx < 0 || dx == dy && dx > 0,
            Self::Triangle => across <= 2 * radius - if dy < 0 { down - 1 } else { down },
            Self::Gaussian => return ((radius + 1 - across) * (radius + 1 - down)) as i32,
            Self::Custom { digits, .. } => {
                let bit = index - usize::from((dy, dx) > (0, 0));
                digits[bit / 4] >> (3 - bit % 4) & 1 == 1
            }
            Self::Weighted { digits, .. } => {
                let (value, sign) = if digits.len() == (side * side) as usize {
                    (digits[index], 0x8)
                } else {
                    (digits[2 * index] << 4 | digits[2 * index + 1], 0x80)
                };
                return i32::from(value & !sign) * if value & sign == 0 { 1 } else { -1 };
            }
        })
    }
}
