//! The neighbourhoods of Larger than Life: what each cell within the range weighs.

use crate::rule::error::Fault;
use crate::rule::look::Lattice;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Outline {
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
    /// `digits` has one or two for each cell, of which the highest bit is the sign.
    Weighted {
        digits: Vec<u8>,
        by_state: Option<Vec<u8>>,
        lattice: Lattice,
    },
}

pub(super) const LETTERS: [(char, Outline); 15] = [
    ('M', Outline::Square),
    ('N', Outline::Diamond),
    ('C', Outline::Circle),
    ('2', Outline::Euclidean),
    ('B', Outline::OddSquares),
    ('D', Outline::EvenSquares),
    ('+', Outline::Cross),
    ('X', Outline::Saltire),
    ('*', Outline::Star),
    ('#', Outline::Hash),
    ('H', Outline::Hexagon),
    ('A', Outline::Asterisk),
    ('3', Outline::Tripod),
    ('L', Outline::Triangle),
    ('G', Outline::Gaussian),
];

pub(super) fn hexadecimal(text: &str) -> Result<Vec<u8>, Fault<'_>> {
    let digits: Option<Vec<u8>> = text.chars().map(|digit| Some(digit.to_digit(16)? as u8)).collect();
    digits.ok_or_else(|| Fault::new(text, "expected hexadecimal digits"))
}

impl Outline {
    /// Reads what follows the N in lower case, to the end of the rule.
    pub(super) fn parse(text: &str, radius: i64, states: u16) -> Result<Self, Fault<'_>> {
        if let Some((_, outline)) = LETTERS.iter().find(|(letter, _)| text.eq_ignore_ascii_case(&letter.to_string())) {
            return Ok(outline.clone());
        }
        let (body, lattice) = match (text.strip_suffix('h'), text.strip_suffix('l')) {
            (Some(body), _) => (body, Lattice::Hexagonal),
            (_, Some(body)) => (body, Lattice::Triangular),
            _ => (text, Lattice::Square),
        };
        let cells = (2 * radius as usize + 1).pow(2);
        let counted = |text, lengths: &[usize], what: &str| match hexadecimal(text)? {
            digits if lengths.contains(&digits.len()) => Ok(digits),
            digits => Err(Fault::new(text, format!("{what} {} digits, not {}", lengths[0], digits.len()))),
        };
        if let Some(digits) = body.strip_prefix('@') {
            return Ok(Self::Custom { digits: counted(digits, &[cells / 4], "this range needs")?, lattice });
        }
        let Some(weights) = body.strip_prefix('w') else {
            return Err(Fault::new(text, "after N comes one of M N C 2 B D + X * # H A 3 L G, or @ or W with digits"));
        };
        let (by_cell, by_state) =
            weights.split_once(',').map_or((weights, None), |(cells, states)| (cells, Some(states)));
        Ok(Self::Weighted {
            digits: counted(by_cell, &[cells, 2 * cells], "this range needs once or twice")?,
            by_state: by_state.map(|text| counted(text, &[states.into()], "the states' weights need")).transpose()?,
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

    pub(super) fn longest_radius(&self) -> i64 {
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

    /// `dy` is within the radius, and so is `dx` but for a triangle.
    pub(super) fn weight(&self, radius: i64, dx: i64, dy: i64) -> i32 {
        let (across, down, side) = (dx.abs(), dy.abs(), 2 * radius + 1);
        let place = ((dy + radius) * side + dx + radius) as usize;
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
                let bit = place - usize::from((dy, dx) > (0, 0));
                digits[bit / 4] >> (3 - bit % 4) & 1 == 1
            }
            Self::Weighted { digits, .. } => {
                let (value, sign) = match digits.len() == (side * side) as usize {
                    true => (digits[place], 0x8),
                    false => (digits[2 * place] << 4 | digits[2 * place + 1], 0x80),
                };
                return i32::from(value & !sign) * if value & sign == 0 { 1 } else { -1 };
            }
        })
    }
}
