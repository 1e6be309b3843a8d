//! Parses a `@TABLE` into cases, expanding its bound variables and symmetries. The first case that matches a cell
//! decides its next state.

use super::error::{LineError, TableError};
use super::file::Section;
use super::state_set::StateSet;
use super::symmetry::{NEIGHBOURHOODS, TableNeighbourhood, TableSymmetry};

use hashbrown::HashMap;
use std::collections::BTreeMap;

const MAX_CASES: usize = 1_000_000;
/// The explanation of a cell's next state quotes at most this many characters of a line.
const MAX_QUOTE_LENGTH: usize = 60;
/// The memory for a case, and for a line with its quoted text and its share of the copies of the file's text.
const CASE_BYTES: usize = 96;
const LINE_BYTES: usize = 160;

/// An index into [`RuleTable::sets`].
pub(super) type SetId = u32;

#[derive(Clone, PartialEq)]
pub(super) struct Case {
    /// The allowed states of the centre and then of each neighbour.
    pub inputs: Vec<SetId>,
    pub output: u8,
    /// An index into [`RuleTable::lines`].
    pub line: u32,
}

#[derive(Clone, Default)]
pub(super) struct RuleTable {
    pub states: u16,
    /// The positions of the input cells, with the centre first.
    pub offsets: Vec<(i64, i64)>,
    pub sets: Vec<StateSet>,
    pub cases: Vec<Case>,
    /// Whether a case matches its neighbours in any order.
    pub is_permuted: bool,
    pub is_symmetric: bool,
    /// The number and text of each transition.
    pub lines: Vec<(usize, String)>,
    /// The line number and the text of the first state that is followed by a stray mark, as in `2]`.
    pub stray_mark: Option<(usize, String)>,
}

impl RuleTable {
    pub(super) fn parse(section: &Section, memory_limit: u64) -> Result<Self, LineError<TableError>> {
        let mut reader = TableReader { memory_limit, ..TableReader::default() };
        for (number, line) in section.lines() {
            reader.read(number, line).map_err(|cause| LineError { number, cause })?;
        }
        let (neighbourhood, (number, name)) = reader.header().map_err(|cause| section.error(cause))?;
        // As in Golly, the last `symmetries` line applies to every transition.
        let symmetry = neighbourhood.symmetry(name).map_err(|cause| LineError { number, cause })?;
        let mut table = reader.table;
        table.offsets = [&[(0, 0)], neighbourhood.offsets].concat();
        table.is_symmetric = neighbourhood.is_fully_symmetric(&symmetry);
        match symmetry {
            TableSymmetry::AnyOrder => table.is_permuted = true,
            TableSymmetry::Orders(orders) => table.expand_symmetries(&orders, memory_limit)?,
        }
        Ok(table)
    }

    /// Estimates the memory that the table takes.
    pub(super) fn bytes(&self) -> usize {
        self.cases.len() * CASE_BYTES + self.lines.len() * LINE_BYTES
    }

    /// Fails unless `count` more cases fit within the limits.
    fn check_room_for(&self, count: usize, memory_limit: u64) -> Result<(), TableError> {
        if self.cases.len().saturating_add(count) > MAX_CASES {
            Err(TableError::TooManyCases { limit: MAX_CASES })
        } else if (self.bytes() + count * CASE_BYTES) as u64 > memory_limit {
            Err(TableError::OutOfMemory { limit: memory_limit })
        } else {
            Ok(())
        }
    }

    fn expand_symmetries(&mut self, orders: &[Vec<usize>], memory_limit: u64) -> Result<(), LineError<TableError>> {
        for case in std::mem::take(&mut self.cases) {
            let first = self.cases.len();
            for order in orders {
                let neighbours = order.iter().map(|&neighbour| case.inputs[1 + neighbour]);
                let image = Case { inputs: [case.inputs[0]].into_iter().chain(neighbours).collect(), ..case };
                if !self.cases[first..].contains(&image) {
                    self.cases.push(image);
                }
            }
            let number = self.lines[case.line as usize].0;
            self.check_room_for(0, memory_limit).map_err(|cause| LineError { number, cause })?;
        }
        Ok(())
    }

    pub(super) fn first_match(&self, state_at: impl Fn(i64, i64) -> u8) -> Option<&Case> {
        let states: Vec<u8> = self.offsets.iter().map(|&(dx, dy)| state_at(dx, dy)).collect();
        let contains = |set: SetId, state: u8| self.sets[set as usize].contains(state);
        self.cases.iter().find(|case| {
            if self.is_permuted {
                contains(case.inputs[0], states[0]) && self.can_pair(&case.inputs[1..], &states[1..])
            } else {
                case.inputs.iter().zip(&states).all(|(&set, &state)| contains(set, state))
            }
        })
    }

    /// Returns whether every state can be paired with a different set that contains it.
    fn can_pair(&self, sets: &[SetId], states: &[u8]) -> bool {
        let containing_sets = |&state: &u8| -> u32 {
            sets.iter()
                .enumerate()
                .map(|(position, &set)| u32::from(self.sets[set as usize].contains(state)) << position)
                .sum()
        };
        let containing_sets: Vec<u32> = states.iter().map(containing_sets).collect();
        // By Hall's theorem, a pairing exists if any k of the states lie in at least k sets between them.
        (1..1_u32 << states.len()).all(|subset| {
            let usable_sets = (0..states.len())
                .filter(|position| subset >> position & 1 == 1)
                .fold(0, |all, position| all | containing_sets[position]);
            usable_sets.count_ones() >= subset.count_ones()
        })
    }
}

#[derive(Default)]
struct TableReader<'a> {
    table: RuleTable,
    neighbourhood: Option<&'static TableNeighbourhood>,
    symmetry: Option<(usize, &'a str)>,
    /// Each variable's states, in the order in which they were listed and as a set.
    variables: HashMap<&'a str, (Vec<u8>, SetId)>,
    known_sets: HashMap<StateSet, SetId>,
    memory_limit: u64,
}

impl<'a> TableReader<'a> {
    fn header(&self) -> Result<(&'static TableNeighbourhood, (usize, &'a str)), TableError> {
        if self.table.states == 0 {
            return Err(TableError::MissingSetting("n_states:"));
        }
        let neighbourhood = self.neighbourhood.ok_or(TableError::MissingSetting("neighborhood:"))?;
        let symmetry = self.symmetry.ok_or(TableError::MissingSetting("symmetries:"))?;
        Ok((neighbourhood, symmetry))
    }

    fn read(&mut self, number: usize, line: &'a str) -> Result<(), TableError> {
        if let Some((key, value)) = line.split_once(':') {
            return self.read_setting(number, key.trim(), value.trim());
        }
        let (neighbourhood, _) = self.header()?;
        let mut words: Vec<&str> = line.split([' ', ',', '=', '{', '}']).filter(|word| !word.is_empty()).collect();
        self.remove_stray_marks(number, &mut words);
        if let ["var", name, members @ ..] = &words[..] {
            return self.define_variable(name, members);
        }
        let length = neighbourhood.offsets.len() + 2;
        if !line.contains(',') && words.len() < length && self.table.states <= 10 && line.is_ascii() {
            words = line.split("").filter(|letter| !letter.trim().is_empty()).collect();
        }
        if words.len() < length {
            return Err(TableError::TooFewEntries { needed: length, found: words.len() });
        }
        self.table.lines.push((number, line.chars().take(MAX_QUOTE_LENGTH).collect()));
        self.add_cases(&words[..length - 1], words[length - 1])
    }

    /// Removes punctuation that follows a state's digits. Golly ignores it, so some published tables have it.
    fn remove_stray_marks(&mut self, number: usize, words: &mut [&'a str]) {
        let is_definition = words.first() == Some(&"var");
        for word in words.iter_mut().skip(if is_definition { 2 } else { 0 }) {
            let digits = word.trim_end_matches(|c: char| c.is_ascii_punctuation());
            if digits.len() < word.len() && digits.parse::<u8>().is_ok() && !self.variables.contains_key(word) {
                self.table.stray_mark.get_or_insert_with(|| (number, word.to_string()));
                *word = digits;
            }
        }
    }

    fn read_setting(&mut self, number: usize, key: &str, value: &'a str) -> Result<(), TableError> {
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
                let neighbourhood =
                    NEIGHBOURHOODS.iter().find(|neighbourhood| neighbourhood.name.eq_ignore_ascii_case(value));
                let neighbourhood = neighbourhood.ok_or(TableError::UnknownNeighbourhood)?;
                if is_late && self.neighbourhood.is_some_and(|old| old.name != neighbourhood.name) {
                    return Err(TableError::SettingChanged("the neighborhood"));
                }
                self.neighbourhood = Some(neighbourhood);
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

    fn define_variable(&mut self, name: &'a str, members: &[&str]) -> Result<(), TableError> {
        let mut states = Vec::new();
        let mut is_listed = [false; 256];
        for &member in members {
            let more = match self.variables.get(member) {
                Some((states, _)) => states.clone(),
                None => vec![self.state(member)?],
            };
            for state in more {
                if !is_listed[usize::from(state)] {
                    is_listed[usize::from(state)] = true;
                    states.push(state);
                }
            }
        }
        if states.is_empty() {
            return Err(TableError::EmptyVariable(name.into()));
        }
        let set = self.set_of(&states);
        self.variables.insert(name, (states, set));
        Ok(())
    }

    /// Adds a case for each choice of values for the bound variables, which are those that appear more than once.
    fn add_cases(&mut self, inputs: &[&'a str], output: &'a str) -> Result<(), TableError> {
        let words = [inputs, &[output]].concat();
        let is_bound = |word: &&&str| words.iter().filter(|other| other == word).count() > 1;
        // The order decides between overlapping cases, so it matches Golly's: the alphabetically first variable changes
        // fastest.
        let bound: BTreeMap<&str, Vec<u8>> = words
            .iter()
            .filter(is_bound)
            .filter_map(|&word| Some((word, self.variables.get(word)?.0.clone())))
            .collect();
        let choices = bound.values().fold(1_usize, |choices, states| choices.saturating_mul(states.len()));
        self.table.check_room_for(choices, self.memory_limit)?;

        if self.variables.get(output).is_some_and(|(states, _)| states.len() > 1) && !bound.contains_key(output) {
            return Err(TableError::UnboundResult(output.into()));
        }
        for mut choice in 0..choices {
            let mut values = BTreeMap::new();
            for (&name, states) in &bound {
                values.insert(name, states[choice % states.len()]);
                choice /= states.len();
            }
            let line = self.table.lines.len() as u32 - 1;
            let mut case = Case { inputs: Vec::with_capacity(inputs.len()), output: 0, line };
            for &word in inputs {
                case.inputs.push(match (values.get(word), self.variables.get(word)) {
                    (Some(&state), _) => self.set_of(&[state]),
                    (None, Some(&(_, set))) => set,
                    (None, None) => self.set_of(&[self.state(word)?]),
                });
            }
            case.output = match (values.get(output), self.variables.get(output)) {
                (Some(&state), _) => state,
                (None, Some((states, _))) => states[0],
                (None, None) => self.state(output)?,
            };
            self.table.cases.push(case);
        }
        Ok(())
    }
}
