//! Reads a `@TABLE` into cases, with bound variables and symmetries written out. The first case that
//! matches decides.

use super::error::{LineError, TableError};
use super::file::Section;
use super::state_set::StateSet;
use super::symmetry::{RINGS, Ring, Symmetry};

use hashbrown::HashMap;
use std::collections::BTreeMap;

const MOST_CASES: usize = 1_000_000;
/// Of a line, as it is quoted when it fires.
const LONGEST_QUOTE: usize = 60;

/// An index into [`Table::sets`].
pub(super) type SetId = u32;

#[derive(Clone, PartialEq)]
pub(super) struct Case {
    /// For the centre and then each neighbour.
    pub inputs: Vec<SetId>,
    pub output: u8,
    /// An index into [`Table::lines`].
    pub line: u32,
}

#[derive(Clone, Default)]
pub(super) struct Table {
    pub states: u16,
    /// The centre first.
    pub offsets: Vec<(i64, i64)>,
    pub sets: Vec<StateSet>,
    pub cases: Vec<Case>,
    /// Whether a case matches its neighbours in any order.
    pub is_permuted: bool,
    pub is_symmetric: bool,
    /// The number and text of each transition.
    pub lines: Vec<(usize, String)>,
}

impl Table {
    pub(super) fn parse(section: &Section) -> Result<Self, LineError<TableError>> {
        let mut reader = Reader::default();
        for (number, line) in section.lines() {
            reader.read(number, line).map_err(|cause| LineError { number, cause })?;
        }
        let (ring, (number, name)) = reader.header().map_err(|cause| section.error(cause))?;
        // As in Golly, the last symmetry that is named holds for all lines.
        let symmetry = ring.symmetry(name).map_err(|cause| LineError { number, cause })?;
        let mut table = reader.table;
        table.offsets = [&[(0, 0)], ring.offsets].concat();
        table.is_symmetric = ring.is_fully_symmetric(&symmetry);
        match symmetry {
            Symmetry::AnyOrder => table.is_permuted = true,
            Symmetry::Orders(orders) => table.add_images(&orders)?,
        }
        Ok(table)
    }

    fn add_images(&mut self, orders: &[Vec<usize>]) -> Result<(), LineError<TableError>> {
        for case in std::mem::take(&mut self.cases) {
            let first = self.cases.len();
            for order in orders {
                let neighbours = order.iter().map(|&neighbour| case.inputs[1 + neighbour]);
                let image = Case { inputs: [case.inputs[0]].into_iter().chain(neighbours).collect(), ..case };
                if !self.cases[first..].contains(&image) {
                    self.cases.push(image);
                }
            }
            if self.cases.len() > MOST_CASES {
                return Err(LineError {
                    number: self.lines[case.line as usize].0,
                    cause: TableError::TooManyCases { limit: MOST_CASES },
                });
            }
        }
        Ok(())
    }

    pub(super) fn first_match(&self, state_at: impl Fn(i64, i64) -> u8) -> Option<&Case> {
        let states: Vec<u8> = self.offsets.iter().map(|&(dx, dy)| state_at(dx, dy)).collect();
        let holds = |set: SetId, state: u8| self.sets[set as usize].contains(state);
        self.cases.iter().find(|case| match self.is_permuted {
            true => holds(case.inputs[0], states[0]) && self.can_pair(&case.inputs[1..], &states[1..]),
            false => case.inputs.iter().zip(&states).all(|(&set, &state)| holds(set, state)),
        })
    }

    /// Whether each state can be given a set of its own that holds it.
    fn can_pair(&self, sets: &[SetId], states: &[u8]) -> bool {
        let holders = |&state: &u8| -> u32 {
            sets.iter()
                .enumerate()
                .map(|(place, &set)| u32::from(self.sets[set as usize].contains(state)) << place)
                .sum()
        };
        let holders: Vec<u32> = states.iter().map(holders).collect();
        // Hall's theorem: any few states must have as many sets among them.
        (1..1_u32 << states.len()).all(|few| {
            let among =
                (0..states.len()).filter(|place| few >> place & 1 == 1).fold(0, |all, place| all | holders[place]);
            among.count_ones() >= few.count_ones()
        })
    }
}

#[derive(Default)]
struct Reader<'a> {
    table: Table,
    ring: Option<&'static Ring>,
    symmetry: Option<(usize, &'a str)>,
    /// Each with its states in their order, and as a set.
    variables: HashMap<&'a str, (Vec<u8>, SetId)>,
    known_sets: HashMap<StateSet, SetId>,
}

impl<'a> Reader<'a> {
    fn header(&self) -> Result<(&'static Ring, (usize, &'a str)), TableError> {
        if self.table.states == 0 {
            return Err(TableError::MissingSetting("n_states:"));
        }
        let ring = self.ring.ok_or(TableError::MissingSetting("neighborhood:"))?;
        let symmetry = self.symmetry.ok_or(TableError::MissingSetting("symmetries:"))?;
        Ok((ring, symmetry))
    }

    fn read(&mut self, number: usize, line: &'a str) -> Result<(), TableError> {
        if let Some((key, value)) = line.split_once(':') {
            return self.describe(number, key.trim(), value.trim());
        }
        let (ring, _) = self.header()?;
        let mut words: Vec<&str> = line.split([' ', ',', '=', '{', '}']).filter(|word| !word.is_empty()).collect();
        if let ["var", name, members @ ..] = &words[..] {
            return self.define(name, members);
        }
        let length = ring.offsets.len() + 2;
        if !line.contains(',') && words.len() < length && self.table.states <= 10 && line.is_ascii() {
            words = line.split("").filter(|letter| !letter.trim().is_empty()).collect();
        }
        if words.len() < length {
            return Err(TableError::TooFewEntries { needed: length, found: words.len() });
        }
        self.table.lines.push((number, line.chars().take(LONGEST_QUOTE).collect()));
        self.add_cases(&words[..length - 1], words[length - 1])
    }

    fn describe(&mut self, number: usize, key: &str, value: &'a str) -> Result<(), TableError> {
        let is_late = !self.table.lines.is_empty() || !self.variables.is_empty();
        match key {
            "n_states" => {
                let states = value.parse().ok().filter(|states| (2..=256).contains(states));
                let states = states.ok_or(TableError::InvalidStateCount)?;
                if is_late && states != self.table.states {
                    return Err(TableError::SettingChanged("n_states"));
                }
                self.table.states = states;
            }
            "neighborhood" | "neighbourhood" => {
                let ring = RINGS.iter().find(|ring| ring.name.eq_ignore_ascii_case(value));
                let ring = ring.ok_or(TableError::UnknownNeighbourhood)?;
                if is_late && self.ring.is_some_and(|old| old.name != ring.name) {
                    return Err(TableError::SettingChanged("the neighborhood"));
                }
                self.ring = Some(ring);
            }
            "symmetries" => self.symmetry = Some((number, value)),
            _ => return Err(TableError::UnknownSetting(key.into())),
        }
        Ok(())
    }

    fn state(&self, word: &str) -> Result<u8, TableError> {
        match word.parse::<u64>() {
            Ok(state) if state < self.table.states.into() => Ok(state as u8),
            Ok(state) => Err(TableError::NoSuchState { state, states: self.table.states }),
            Err(_) => Err(TableError::UnknownEntry(word.into())),
        }
    }

    fn set_of(&mut self, states: &[u8]) -> SetId {
        let sets = &mut self.table.sets;
        *self.known_sets.entry(states.iter().copied().collect()).or_insert_with_key(|&set| {
            sets.push(set);
            sets.len() as SetId - 1
        })
    }

    fn define(&mut self, name: &'a str, members: &[&str]) -> Result<(), TableError> {
        let (mut states, mut is_listed) = (Vec::new(), [false; 256]);
        for &member in members {
            let more = match self.variables.get(member) {
                Some((states, _)) => states.clone(),
                None => vec![self.state(member)?],
            };
            states
                .extend(more.into_iter().filter(|&state| !std::mem::replace(&mut is_listed[usize::from(state)], true)));
        }
        if states.is_empty() {
            return Err(TableError::EmptyVariable(name.into()));
        }
        let set = self.set_of(&states);
        self.variables.insert(name, (states, set));
        Ok(())
    }

    /// One for each choice of values for the variables that stand more than once.
    fn add_cases(&mut self, inputs: &[&'a str], output: &'a str) -> Result<(), TableError> {
        let words = [inputs, &[output]].concat();
        let is_bound = |word: &&&str| words.iter().filter(|other| other == word).count() > 1;
        // In Golly's order, which decides between cases that overlap: the first by name changes fastest.
        let bound: BTreeMap<&str, Vec<u8>> = words
            .iter()
            .filter(is_bound)
            .filter_map(|&word| Some((word, self.variables.get(word)?.0.clone())))
            .collect();
        let choices = bound.values().fold(1_usize, |choices, states| choices.saturating_mul(states.len()));
        if self.table.cases.len().saturating_add(choices) > MOST_CASES {
            return Err(TableError::TooManyCases { limit: MOST_CASES });
        }

        if self.variables.get(output).is_some_and(|(states, _)| states.len() > 1) && !bound.contains_key(output) {
            return Err(TableError::UnboundResult(output.into()));
        }
        for mut choice in 0..choices {
            let mut values = BTreeMap::new();
            for (&name, states) in &bound {
                values.insert(name, states[choice % states.len()]);
                choice /= states.len();
            }
            let mut case = Case { inputs: Vec::new(), output: 0, line: self.table.lines.len() as u32 - 1 };
            for &word in inputs {
                case.inputs.push(match (values.get(word), self.variables.get(word)) {
                    (Some(&state), _) => self.set_of(&[state]),
                    (None, Some(&(_, set))) => set,
                    (None, None) => self.set_of(&[self.state(word)?]),
                });
            }
            let only = self.variables.get(output).map(|(states, _)| states[0]);
            case.output = values.get(output).copied().or(only).map_or_else(|| self.state(output), Ok)?;
            self.table.cases.push(case);
        }
        Ok(())
    }
}
