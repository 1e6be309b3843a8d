//! Sorts the parts of a rule that is written as lists of counts, such as `B2/S345/4`.

use super::error::SpellingError;

/// Sorts the parts into survival, birth and states: by their letter, or else in that order.
pub(super) fn sort_parts<'a>(parts: &[&'a str]) -> Result<[Option<&'a str>; 3], SpellingError<'a>> {
    let mut slots = [None; 3];
    let mut unlabelled = Vec::new();
    for &part in parts {
        let mut rest = part;
        if !part.starts_with(['s', 'b', 'g', 'c']) {
            let (list, tail) = part.split_at(part.find(['s', 'b', 'g']).unwrap_or(part.len()));
            unlabelled.push(list);
            rest = tail;
        }
        while !rest.is_empty() {
            let (key, tail) = rest.split_at(1);
            let (list, tail) = tail.split_at(tail.find(['s', 'b', 'g']).unwrap_or(tail.len()));
            if slots["sb".find(key).unwrap_or(2)].replace(list).is_some() {
                return Err(SpellingError::new(key, "this part is given twice"));
            }
            rest = tail;
        }
    }
    for list in unlabelled {
        let free = slots.iter_mut().find(|slot| slot.is_none());
        *free.ok_or_else(|| SpellingError::new(list, "a rule has at most three parts"))? = Some(list);
    }
    Ok(slots)
}
