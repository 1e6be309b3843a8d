//! What passes between a script and its calls.

use crate::format::FormatError;
use crate::{BigInt, Point, Rect, SimulationError, text};

/// Why a script does not go on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Interruption {
    /// It has asked to end.
    Exit,
    /// By the user.
    Stopped,
    Error(String),
}

pub(super) type Result<T, E = Interruption> = std::result::Result<T, E>;

pub(super) fn refusal(cause: impl ToString) -> Interruption {
    Interruption::Error(cause.to_string())
}

impl From<SimulationError> for Interruption {
    fn from(error: SimulationError) -> Self {
        if error == SimulationError::Cancelled { Self::Stopped } else { refusal(error) }
    }
}

impl From<FormatError> for Interruption {
    fn from(error: FormatError) -> Self {
        if matches!(error, FormatError::Cancelled) { Self::Stopped } else { refusal(error) }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) enum Value {
    #[default]
    Nothing,
    Flag(bool),
    Integer(i64),
    Float(f64),
    Text(String),
    Integers(Vec<i64>),
    /// Several results in Lua, and a tuple in Python.
    Several(Vec<Value>),
    /// Tables in Lua; dictionaries and lists in Python.
    Data(serde_json::Value),
}

impl From<()> for Value {
    fn from((): ()) -> Self {
        Self::Nothing
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<usize> for Value {
    fn from(number: usize) -> Self {
        Self::Integer(number as i64)
    }
}

/// Coordinates stay well within what patterns are built from.
const FURTHEST: i64 = 1 << 60;

pub(super) fn place(x: i64, y: i64) -> Result<(i64, i64)> {
    let is_near = (-FURTHEST..=FURTHEST).contains(&x) && (-FURTHEST..=FURTHEST).contains(&y);
    if is_near { Ok((x, y)) } else { Err(refusal("a coordinate is beyond 2^60")) }
}

/// Left, top, width and height, or nothing.
pub(super) fn rect_value(rect: Option<&Rect>) -> Result<Value> {
    let numbers =
        rect.into_iter().flat_map(|rect| [rect.min.x.clone(), rect.min.y.clone(), rect.width(), rect.height()]);
    let numbers: Result<_, _> = numbers.map(i64::try_from).collect();
    numbers.map(Value::Integers).map_err(|_| refusal("the rectangle is too large for a script's integers"))
}

/// With a separator between the thousands, if one is given.
pub(super) fn number_text(number: impl ToString, separator: &str) -> Value {
    match separator.chars().next().filter(|&separator| separator != '\0') {
        Some(separator) => text::in_full(number).replace(',', &separator.to_string()).into(),
        None => number.to_string().into(),
    }
}

pub(super) struct Arguments<'a>(pub &'a [Value]);

impl Arguments<'_> {
    fn get(&self, index: usize) -> Option<&Value> {
        self.0.get(index).filter(|value| **value != Value::Nothing)
    }

    fn wrong(index: usize, wanted: &str) -> Interruption {
        refusal(format!("argument {} must be {wanted}", index + 1))
    }

    pub(super) fn integer_or(&self, index: usize, default: i64) -> Result<i64> {
        if self.get(index).is_some() { self.integer(index) } else { Ok(default) }
    }

    pub(super) fn integer(&self, index: usize) -> Result<i64> {
        let integer = match self.0.get(index) {
            Some(Value::Integer(number)) => Some(*number),
            Some(Value::Flag(flag)) => Some((*flag).into()),
            Some(Value::Float(number)) if number.fract() == 0.0 => Some(*number as i64),
            Some(Value::Text(text)) => text.trim().parse().ok(),
            _ => None,
        };
        integer.ok_or_else(|| Self::wrong(index, "a whole number"))
    }

    pub(super) fn within(&self, index: usize, least: i64, most: i64) -> Result<i64> {
        let number = Some(self.integer(index)?).filter(|number| (least..=most).contains(number));
        number.ok_or_else(|| Self::wrong(index, &format!("from {least} to {most}")))
    }

    pub(super) fn flag_or(&self, index: usize, default: bool) -> bool {
        self.get(index).map_or(default, |value| !matches!(value, Value::Flag(false) | Value::Integer(0)))
    }

    pub(super) fn text_or(&self, index: usize, default: &str) -> Result<String> {
        if self.get(index).is_some() { self.text(index) } else { Ok(default.into()) }
    }

    pub(super) fn text(&self, index: usize) -> Result<String> {
        match self.0.get(index) {
            Some(Value::Text(text)) => Ok(text.clone()),
            Some(Value::Integer(number)) => Ok(number.to_string()),
            Some(Value::Float(number)) => Ok(number.to_string()),
            _ => Err(Self::wrong(index, "a string")),
        }
    }

    /// From a string in which punctuation is ignored.
    pub(super) fn big(&self, index: usize) -> Result<BigInt> {
        if let Some(&Value::Float(number)) = self.0.get(index) {
            return num_traits::FromPrimitive::from_f64(number).ok_or_else(|| refusal("the number must be finite"));
        }
        let typed = self.text(index)?;
        let typed = typed.trim().trim_end_matches(".0");
        let digits: String = typed.chars().filter(|c| c.is_alphanumeric()).collect();
        let size =
            digits.parse::<BigInt>().ok().filter(|size| digits.len() < 400 && size.bits() <= text::MAX_COUNT_BITS);
        let size = size.ok_or_else(|| Self::wrong(index, "a whole number below 2^1000"))?;
        Ok(if typed.starts_with('-') { -size } else { size })
    }

    pub(super) fn integers(&self, index: usize) -> Result<&[i64]> {
        match self.0.get(index) {
            Some(Value::Integers(numbers)) => Ok(numbers),
            _ => Err(Self::wrong(index, "a list of whole numbers")),
        }
    }

    pub(super) fn rect(&self, index: usize) -> Result<Option<Rect>> {
        match *self.integers(index)? {
            [] => Ok(None),
            [x, y, width @ (1..), height @ (1..)] => {
                place(x, y).and(place(x.saturating_add(width), y.saturating_add(height)))?;
                Ok(Some(Rect::sized(Point::new(x, y), width, height)))
            }
            _ => Err(Self::wrong(index, "empty, or x, y and a positive width and height")),
        }
    }
}
