//! The values that pass between a script and its calls, and the checks on a call's arguments.

use crate::engine::EngineError;
use crate::format::FormatError;
use crate::{BigInt, Point, Rect, SimulationError, text};

/// Why a script ends early.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Interruption {
    /// The script has asked to exit.
    Exit,
    /// The user has stopped the script.
    Stopped,
    /// A call or the script has failed. The cause is text, because the script can catch and read it.
    Error(String),
}

pub(super) type Result<T, E = Interruption> = std::result::Result<T, E>;

pub(super) fn script_error(cause: impl ToString) -> Interruption {
    Interruption::Error(cause.to_string())
}

impl From<EngineError> for Interruption {
    fn from(error: EngineError) -> Self {
        SimulationError::from(error).into()
    }
}

impl From<SimulationError> for Interruption {
    fn from(error: SimulationError) -> Self {
        if error == SimulationError::Cancelled { Self::Stopped } else { script_error(error) }
    }
}

impl From<FormatError> for Interruption {
    fn from(error: FormatError) -> Self {
        if matches!(error, FormatError::Cancelled) { Self::Stopped } else { script_error(error) }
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
    /// This becomes multiple results in Lua, and a tuple in Python.
    Several(Vec<Value>),
    /// This becomes tables in Lua, and dictionaries and lists in Python.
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

/// The largest coordinate that a script may use. It leaves room for arithmetic in 64 bits.
const MAX_COORDINATE: i64 = 1 << 60;

pub(super) fn check_position(x: i64, y: i64) -> Result<(i64, i64)> {
    let is_in_range =
        (-MAX_COORDINATE..=MAX_COORDINATE).contains(&x) && (-MAX_COORDINATE..=MAX_COORDINATE).contains(&y);
    if is_in_range { Ok((x, y)) } else { Err(script_error("a coordinate is beyond 2^60")) }
}

/// Returns the list of left, top, width and height, or an empty list if there is no rectangle.
pub(super) fn rect_value(rect: Option<&Rect>) -> Result<Value> {
    let numbers =
        rect.into_iter().flat_map(|rect| [rect.min.x.clone(), rect.min.y.clone(), rect.width(), rect.height()]);
    let numbers: Result<_, _> = numbers.map(i64::try_from).collect();
    numbers.map(Value::Integers).map_err(|_| script_error("the rectangle is too large for a script's integers"))
}

/// Formats a number as text, with `separator` between the thousands unless it is empty.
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

    fn argument_error(index: usize, wanted: &str) -> Interruption {
        script_error(format!("argument {} must be {wanted}", index + 1))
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
        integer.ok_or_else(|| Self::argument_error(index, "a whole number"))
    }

    pub(super) fn integer_in_range(&self, index: usize, least: i64, most: i64) -> Result<i64> {
        let number = Some(self.integer(index)?).filter(|number| (least..=most).contains(number));
        number.ok_or_else(|| Self::argument_error(index, &format!("from {least} to {most}")))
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
            _ => Err(Self::argument_error(index, "a string")),
        }
    }

    /// Reads a big integer, which may be given as a string. Punctuation in the string is ignored.
    pub(super) fn big_integer(&self, index: usize) -> Result<BigInt> {
        if let Some(&Value::Float(number)) = self.0.get(index) {
            return num_traits::FromPrimitive::from_f64(number)
                .ok_or_else(|| script_error("the number must be finite"));
        }
        let typed = self.text(index)?;
        let typed = typed.trim().trim_end_matches(".0");
        let digits: String = typed.chars().filter(|c| c.is_alphanumeric()).collect();
        let size = if digits.len() < 400 { digits.parse::<BigInt>().ok() } else { None };
        let size = size.filter(|size| size.bits() <= text::MAX_COUNT_BITS);
        let size = size.ok_or_else(|| Self::argument_error(index, "a whole number below 2^1000"))?;
        Ok(if typed.starts_with('-') { -size } else { size })
    }

    pub(super) fn integers(&self, index: usize) -> Result<&[i64]> {
        match self.0.get(index) {
            Some(Value::Integers(numbers)) => Ok(numbers),
            _ => Err(Self::argument_error(index, "a list of whole numbers")),
        }
    }

    pub(super) fn rect(&self, index: usize) -> Result<Option<Rect>> {
        match *self.integers(index)? {
            [] => Ok(None),
            [x, y, width @ (1..), height @ (1..)] => {
                check_position(x, y).and(check_position(x.saturating_add(width), y.saturating_add(height)))?;
                Ok(Some(Rect::sized(Point::new(x, y), width, height)))
            }
            _ => Err(Self::argument_error(index, "empty, or x, y and a positive width and height")),
        }
    }
}
