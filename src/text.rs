//! Formats numbers and text for messages, and parses the numbers that people type.

use num_bigint::BigInt;
use num_traits::Pow;

/// A count of generations is at most 2 to this power, which keeps HashLife's recursion shallow.
pub(crate) const MAX_COUNT_BITS: u64 = 1000;

/// Replaces control characters, line breaks and bidirectional overrides with spaces, so that the text is safe to print
/// or to write as one line of a file.
pub(crate) fn printable(text: &str) -> String {
    let is_unsafe = |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.chars().map(|c| if is_unsafe(c) { ' ' } else { c }).collect()
}

/// Quotes a piece of input for a message, after shortening it and making it printable.
pub(crate) fn quoted(text: &str) -> String {
    const LONGEST: usize = 100;
    format!("\"{}\"", printable(&shortened(text, LONGEST)))
}

/// Returns at most this many characters of a text, followed by an ellipsis if any were left out.
pub(crate) fn shortened(text: &str, max_characters: usize) -> String {
    let start: String = text.chars().take(max_characters).collect();
    if start.len() < text.len() { start + "…" } else { start }
}

/// Formats a number as `1,234,567`, or as `1.235e30` if it has more than 15 digits.
pub(crate) fn grouped(number: impl ToString) -> String {
    let text = number.to_string();
    let (sign, digits) = text.split_at(usize::from(text.starts_with('-')));
    if digits.len() > 15 {
        format!("{sign}{}.{}e{}", &digits[..1], &digits[1..4], digits.len() - 1)
    } else {
        in_full(text)
    }
}

/// Formats a number as `1,234,567`, however many digits it has.
pub(crate) fn in_full(number: impl ToString) -> String {
    let text = number.to_string();
    let (sign, digits) = text.split_at(usize::from(text.starts_with('-')));
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    format!("{sign}{}", groups.join(","))
}

/// Formats a number approximately, as in `0.5`, `60`, `12 thousand` or `3.4 billion`.
pub(crate) fn in_words(number: f64) -> String {
    const SCALES: [&str; 7] = ["", " thousand", " million", " billion", " trillion", " quadrillion", " quintillion"];
    // The factor moves a number such as 999.9, which would round to 1000, up to the next scale.
    let scale = ((number * 1.0005).max(1.0).log10() / 3.0) as usize;
    let Some(word) = SCALES.get(scale) else { return format!("{number:.1e}") };
    let scaled = number / 1000_f64.powi(scale as i32);
    let digits = if scaled < 9.95 { format!("{scaled:.1}") } else { format!("{scaled:.0}") };
    format!("{}{word}", digits.trim_end_matches(".0"))
}

/// Formats a count with its noun in the singular or the plural, as in `1 cell` or `2,000 cells`.
pub(crate) fn counted(number: impl ToString, noun: &str) -> String {
    let number = grouped(number);
    format!("{number} {noun}{}", if number == "1" { "" } else { "s" })
}

/// Writes a time in the largest unit of which it has at least two, such as "40 seconds" or "3 hours".
pub(crate) fn rough_duration(time: std::time::Duration) -> String {
    let units = [("year", 365.25 * 86_400.0), ("day", 86_400.0), ("hour", 3600.0), ("minute", 60.0)];
    let seconds = time.as_secs_f64();
    let (unit, length) = units.into_iter().find(|(_, length)| seconds >= 2.0 * length).unwrap_or(("second", 1.0));
    counted((seconds / length).round().max(1.0), unit)
}

pub(crate) fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

pub(crate) fn panic_message(panic: &(dyn std::any::Any + Send)) -> &str {
    panic
        .downcast_ref::<&str>()
        .copied()
        .or(panic.downcast_ref::<String>().map(String::as_str))
        .unwrap_or("no cause was given")
}

pub(crate) fn bytes(count: u64) -> String {
    const UNITS: [&str; 6] = ["KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];
    match count.max(1).ilog(1024) {
        0 => format!("{count} B"),
        power => format!("{:.2} {}", count as f64 / 1024_f64.powi(power as i32), UNITS[power as usize - 1]),
    }
}

/// Parses `1000`, `1,000`, `1e9`, `2.5e6` or `2^100`, with an optional minus sign.
pub(crate) fn parse_count(typed: &str) -> Result<BigInt, String> {
    let text = typed.trim().replace([',', '_'], "").to_lowercase();
    let unsigned = text.strip_prefix('-').unwrap_or(&text);
    let unreadable = || format!("{} is not a whole number; write it like 1000, 1e9 or 2^100", quoted(typed));
    let too_large = || format!("{} is too large; the limit is 2^{MAX_COUNT_BITS}", quoted(typed));
    let digits = |digits: &str| match digits.len() {
        400.. => Err(too_large()),
        _ if digits.bytes().all(|byte| byte.is_ascii_digit()) => digits.parse::<BigInt>().map_err(|_| unreadable()),
        _ => Err(unreadable()),
    };
    let exponent =
        |text| u64::try_from(digits(text)?).ok().filter(|&power| power <= MAX_COUNT_BITS).ok_or_else(too_large);
    let count = if let Some((base, power)) = unsigned.split_once('^') {
        digits(base)?.pow(exponent(power)?)
    } else if let Some((mantissa, power)) = unsigned.split_once('e') {
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let zeros = exponent(power)?.checked_sub(fraction.len() as u64).ok_or_else(unreadable)?;
        digits(&format!("{whole}{fraction}"))? * BigInt::from(10).pow(zeros)
    } else {
        digits(unsigned)?
    };
    if count > BigInt::from(1) << MAX_COUNT_BITS {
        return Err(too_large());
    }
    Ok(if unsigned.len() < text.len() { -count } else { count })
}

/// Like [`parse_count`], but refuses numbers below 1.
pub(crate) fn parse_positive(typed: &str) -> Result<BigInt, String> {
    Some(parse_count(typed)?)
        .filter(|count| *count > BigInt::ZERO)
        .ok_or_else(|| "the number must be at least 1".into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_are_read_in_every_form() {
        for (typed, value) in [("1,000", 1000), ("2.5e3", 2500), ("2^10", 1024), ("-7", -7), ("1E2", 100)] {
            assert_eq!(parse_count(typed), Ok(value.into()));
        }
        for wrong in ["", "1.5", "1.25e1", "2^99999999999", "9^999", "ten", "--1"] {
            assert!(parse_count(wrong).is_err(), "{wrong}");
        }
    }

    #[test]
    fn numbers_are_grouped_and_abbreviated() {
        assert_eq!(grouped(-1_234_567), "-1,234,567");
        assert_eq!(grouped(u64::MAX), "1.844e19");
        assert_eq!([0.5, 60.0, 999.9, 3.4e9].map(in_words), ["0.5", "60", "1 thousand", "3.4 billion"]);
    }

    #[test]
    fn control_characters_become_spaces() {
        assert_eq!(printable("a\x1b[2J\u{9b}\r\nb"), "a [2J   b");
    }
}
