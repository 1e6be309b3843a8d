//! Saves a haul as a JSON file, and reads it back so that a search can resume.

use super::catalogue::Species;
use super::error::HaulFileError;
use super::haul::{Find, Growth, Haul, Plan, SoupLifespan};
use crate::format::apgcode;
use crate::{Rule, files};
use serde::{Deserialize, Serialize};
use std::io::{self, Read};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

const VERSION: u64 = 2;
const MAX_BYTES: u64 = 256 << 20;

#[derive(Deserialize)]
struct VersionHeader {
    lifeloom_search: u64,
}

/// The contents of the file. It refers to soups by their numbers.
#[derive(Serialize, Deserialize)]
struct HaulFile {
    lifeloom_search: u64,
    rule: String,
    symmetry: String,
    root: String,
    /// The soups that the search was asked for.
    wanted: Range<u64>,
    done: Vec<Range<u64>>,
    seconds: f64,
    objects: Vec<SavedObject>,
    unresolved: Vec<Unresolved>,
    longest: Vec<SoupLifespan>,
    /// Soups that may belong in `longest`, with an upper bound of each lifespan. Version 1 lacks this field.
    #[serde(default)]
    unmeasured: Vec<SoupLifespan>,
}

#[derive(Serialize, Deserialize)]
struct SavedObject {
    apgcode: String,
    count: u64,
    samples: Vec<u64>,
}

#[derive(Serialize, Deserialize)]
struct Unresolved {
    soup: u64,
    gains: Option<Growth>,
}

impl Haul {
    pub(crate) fn save(&self, wanted: Range<u64>, path: &Path) -> io::Result<()> {
        let object = |find: &Find| SavedObject {
            apgcode: find.species.apgcode.clone(),
            count: find.count,
            samples: find.samples.clone(),
        };
        let file = HaulFile {
            lifeloom_search: VERSION,
            rule: self.plan.rule.to_string(),
            symmetry: self.plan.form.to_string(),
            root: self.plan.root.clone(),
            wanted,
            done: self.done.clone(),
            seconds: self.seconds,
            objects: self.finds().into_iter().map(object).collect(),
            unresolved: self.unresolved.iter().map(|(&soup, &gains)| Unresolved { soup, gains }).collect(),
            longest: self.longest.clone(),
            unmeasured: self.unmeasured.clone(),
        };
        files::write_atomically(path, |out| out.write_all((serde_json::to_string(&file)? + "\n").as_bytes()))
    }

    /// Returns the haul, and the soups that its search was asked for.
    pub(crate) fn read(source: impl Read) -> Result<(Self, Range<u64>), HaulFileError> {
        let mut bytes = Vec::new();
        source.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
        if bytes.len() as u64 > MAX_BYTES {
            return Err(HaulFileError::TooLong { max_bytes: MAX_BYTES });
        }
        let refusal = |cause| HaulFileError::NotAHaul { cause };
        let VersionHeader { lifeloom_search } = serde_json::from_slice(&bytes).map_err(refusal)?;
        if !(1..=VERSION).contains(&lifeloom_search) {
            return Err(HaulFileError::UnknownVersion { found: lifeloom_search, supported: VERSION });
        }
        let file: HaulFile = serde_json::from_slice(&bytes).map_err(refusal)?;
        let is_in_order = file.done.iter().flat_map(|range| [range.start, range.end]).is_sorted();
        let is_code =
            |code: &str| apgcode::body(code.as_bytes()).is_some() && code.bytes().all(|c| c.is_ascii_graphic());
        if !is_in_order || file.seconds < 0.0 || !file.objects.iter().all(|object| is_code(&object.apgcode)) {
            return Err(HaulFileError::Damaged);
        }
        let rule = file.rule.parse::<Rule>()?;
        let mut read = Self::new(Plan::new(&rule, file.symmetry.parse()?, Some(file.root))?);
        if lifeloom_search == 1 {
            read.plan.form = read.plan.form.as_in_version_1(&read.plan.root, &read.plan.rule);
        }
        for SavedObject { apgcode, count, samples } in file.objects {
            let name = crate::library::name_of(&apgcode, &rule);
            let species = Arc::new(Species { apgcode: apgcode.clone(), name, object: None });
            read.finds.insert(apgcode, Find { species, count, samples });
        }
        read.unresolved = file.unresolved.into_iter().map(|entry| (entry.soup, entry.gains)).collect();
        read.done = file.done;
        read.seconds = file.seconds;
        read.longest = file.longest;
        read.unmeasured = file.unmeasured;
        // Adding it to an empty haul sorts its lists and joins its ranges.
        let mut haul = Self::new(read.plan.clone());
        haul.add(read);
        Ok((haul, file.wanted))
    }
}
