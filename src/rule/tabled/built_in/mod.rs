//! The table-based rules that are built in, and so need no file.
//!
//! [`find`] looks one up by name. WireWorld and Langton's loops are embedded `.rule` files. Langton's ants (`turmite`)
//! and the von Neumann family are Rust functions, which are turned into decision diagrams.

mod arrows;
mod hutton;
mod turmite;
mod von_neumann;

use super::error::RuleFileError;
use super::file::RuleFile;
use super::loaded::Tabled;
use std::sync::Arc;
use von_neumann::Variant;

pub(in crate::rule) const LISTED: [(&str, &str); 8] = [
    ("WireWorld", "Electrons run along the wires that you draw."),
    ("Langtons-Ant", "An ant turns by the colour under it, and flips that colour."),
    ("LangtonsAnt_LLRR", "An ant on four colours. You can put any sequence of turns in the name."),
    ("LangtonsAnt_LRRRRRLLR", "An ant that fills a growing square."),
    ("Langtons-Loops", "A loop that builds copies of itself."),
    ("JvN29", "Von Neumann's 29 states, made for a machine that builds itself."),
    ("Nobili32", "Von Neumann's rule, with crossings and memory cells."),
    ("Hutton32", "Von Neumann's rule, with simpler construction that can be rotated."),
];

/// Finds a rule by name, ignoring letter case, hyphens, underscores and apostrophes.
pub(in crate::rule) fn find(name: &str) -> Result<Option<Tabled>, RuleFileError> {
    let letters: String = name.to_ascii_lowercase().chars().filter(|c| !"-_'’".contains(*c)).collect();
    Ok(Some(match letters.as_str() {
        "wireworld" => from_text(include_str!("../../../../assets/rules/WireWorld.rule"))?,
        "langtonsloops" | "langtonsloop" => from_text(include_str!("../../../../assets/rules/Langtons-Loops.rule"))?,
        "langtonsant" => turmite::rule("Langtons-Ant".into(), "rl")?,
        "jvn29" => von_neumann::rule(Variant::Original),
        "nobili32" => von_neumann::rule(Variant::Nobili),
        "hutton32" => von_neumann::rule(Variant::Hutton),
        _ => {
            match letters.strip_prefix("langtonsant").filter(|turns| turns.chars().all(|turn| "lrnu".contains(turn))) {
                Some(turns) => turmite::rule(format!("LangtonsAnt_{}", turns.to_uppercase()), turns)?,
                None => return Ok(None),
            }
        }
    }))
}

fn from_text(text: &str) -> Result<Tabled, RuleFileError> {
    // The built-in tables are small, so they need no memory limit.
    Ok(Tabled { text: None, ..Tabled::from_files(&[Arc::new(RuleFile::from_text(text, 1)?)], u64::MAX)? })
}
