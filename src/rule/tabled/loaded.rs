//! A compiled table or tree, with its colours, names and icons.

use super::error::RuleFileError;
use super::file::{self, RuleFile};
use super::table::RuleTable;
use super::{appearance, compile, tree};
use crate::rule::colour::Colour;
use crate::rule::diagram::Diagram;
use crate::rule::icons::LazyIcons;
use crate::rule::look::{Lattice, Look};
use crate::text;
use std::sync::Arc;

#[derive(Clone)]
pub(in crate::rule) struct Tabled {
    pub name: String,
    /// The complete rule as the text of one `.rule` file, or `None` for a built-in rule.
    pub text: Option<Arc<str>>,
    pub diagram: Diagram,
    pub look: Arc<Look>,
    /// Describes a mistake in the table that was ignored.
    pub warning: Option<String>,
    /// The table that the diagram was compiled from. Trees and rules that are written in Rust have none.
    pub(super) table: Option<RuleTable>,
}

/// Two rules are equal if they have the same name and the same transitions, however they look.
impl PartialEq for Tabled {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name && self.diagram == other.diagram
    }
}

impl Eq for Tabled {}

impl Tabled {
    /// Loads a rule, taking each section from the first file that has it.
    pub(in crate::rule) fn from_files(files: &[Arc<RuleFile>], memory_limit: u64) -> Result<Self, RuleFileError> {
        let missing =
            || RuleFileError::MissingTransition { name: files.iter().take(1).map(|file| &*file.name).collect() };
        let (file, section) = files.iter().find_map(|file| Some((file, file.transition()?))).ok_or_else(missing)?;
        let (diagram, table) = if section.name == "TABLE" {
            let compiled = RuleTable::parse(&section, memory_limit).and_then(|table| {
                let diagram = compile::diagram(&table, memory_limit).map_err(|cause| section.error(cause))?;
                Ok((diagram, Some(table)))
            });
            compiled
                .map_err(|error| RuleFileError::Table { location: file.location(error.number), cause: error.cause })?
        } else {
            let diagram = tree::parse(&section)
                .map_err(|error| RuleFileError::Tree { location: file.location(error.number), cause: error.cause })?;
            (diagram, None)
        };
        let lattice = if diagram.offsets.len() == 7 { Lattice::Hexagonal } else { Lattice::Square };
        let look = appearance::restyled(appearance::plain(diagram.states, lattice), files);
        let text = Some(file::merged(file, files).into());
        let stray_mark = table.as_ref().and_then(|table| table.stray_mark.as_ref());
        let warning = stray_mark.map(|(number, word)| {
            format!("{}: ignored the stray mark in {} in the table", file.location(*number), text::quoted(word))
        });
        Ok(Self { name: file.name.clone(), text, diagram, look: Arc::new(look), warning, table })
    }

    /// Makes a rule from a diagram. `states` gives the name and the colour of each state.
    pub(in crate::rule) fn built_in(
        name: String,
        diagram: Diagram,
        states: Vec<(String, Colour)>,
        icons: LazyIcons,
    ) -> Self {
        Self { look: Arc::new(Look { icons, ..Look::coloured(states) }), ..Self::spelled(name, diagram) }
    }

    /// Makes a rule whose name spells out its whole transition.
    pub(in crate::rule) fn spelled(name: String, diagram: Diagram) -> Self {
        let look = Arc::new(appearance::plain(diagram.states, Lattice::Square));
        Self { name, text: None, diagram, look, warning: None, table: None }
    }

    /// Applies any colours, names and icons that these files define.
    pub(in crate::rule) fn restyled(self, files: &[Arc<RuleFile>]) -> Self {
        Self { look: Arc::new(appearance::restyled((*self.look).clone(), files)), ..self }
    }

    pub(in crate::rule) fn transposed(&self) -> Self {
        let mut transposed = self.clone();
        let table_offsets = transposed.table.iter_mut().flat_map(|table| &mut table.offsets);
        for (dx, dy) in transposed.diagram.offsets.iter_mut().chain(table_offsets) {
            std::mem::swap(dx, dy);
        }
        transposed
    }

    pub(in crate::rule) fn keeps_empty(&self) -> bool {
        self.diagram.next_state(|_, _| 0) == 0
    }

    /// Returns whether the rule is known to be the same under every rotation and reflection of the square.
    pub(in crate::rule) fn is_symmetric(&self) -> bool {
        self.table.as_ref().is_some_and(|table| table.is_symmetric)
    }

    pub(in crate::rule) fn line_count(&self) -> u64 {
        self.table.as_ref().map_or(0, |table| table.cases.len() as u64)
    }

    pub(in crate::rule) fn defined_state(&self, state_at: impl Fn(i64, i64) -> u8) -> u8 {
        match &self.table {
            Some(table) => table.first_match(&state_at).map_or(state_at(0, 0), |case| case.output),
            None => self.diagram.next_state(state_at),
        }
    }

    /// The end of a sentence that says which line of the table decides a cell's next state.
    pub(in crate::rule) fn cause(&self, state_at: impl Fn(i64, i64) -> u8) -> String {
        let Some(table) = &self.table else { return String::new() };
        match table.first_match(state_at) {
            Some(case) => {
                let (number, line) = &table.lines[case.line as usize];
                format!("\nby line {number} of the table: {line}")
            }
            None => "\nsince no line of the table matches".into(),
        }
    }
}
