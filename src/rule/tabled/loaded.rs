//! A table or a tree, compiled and with its look.

use super::error::RuleFileError;
use super::file::{self, RuleFile};
use super::table::Table;
use super::{appearance, compile, tree};
use crate::rule::colour::Colour;
use crate::rule::diagram::Diagram;
use crate::rule::icons::LazyIcons;
use crate::rule::look::{Colouring, Lattice, Look};
use std::sync::Arc;

#[derive(Clone)]
pub(in crate::rule) struct Tabled {
    pub name: String,
    /// The whole of it as one `.rule` file, unless it is built in.
    pub text: Option<Arc<str>>,
    pub diagram: Diagram,
    pub look: Arc<Look>,
    /// A tree has no lines.
    pub(super) table: Option<Table>,
}

/// Rules are the same if they do the same under the same name.
impl PartialEq for Tabled {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name && self.diagram == other.diagram
    }
}

impl Eq for Tabled {}

impl Tabled {
    /// Each section comes from the first file that has it. One of them has a transition.
    pub(in crate::rule) fn from_files(files: &[Arc<RuleFile>]) -> Result<Self, RuleFileError> {
        let (file, section) =
            files.iter().find_map(|file| Some((file, file.transition()?))).ok_or(RuleFileError::MissingTransition)?;
        let (diagram, table) = if section.name == "TABLE" {
            let compiled = Table::parse(&section).and_then(|table| {
                let diagram = compile::diagram(&table).map_err(|cause| section.error(cause))?;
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
        Ok(Self { name: file.name.clone(), text, diagram, look: Arc::new(look), table })
    }

    /// `states` has the name and colour of each.
    pub(in crate::rule) fn built_in(
        name: String,
        diagram: Diagram,
        states: Vec<(String, Colour)>,
        icons: LazyIcons,
    ) -> Self {
        let (names, colours) = states.into_iter().unzip();
        let plain = appearance::plain(diagram.states, Lattice::Square);
        let look = Look { names, colouring: Colouring::Own(colours), icons, ..plain };
        Self { name, text: None, diagram, look: Arc::new(look), table: None }
    }

    /// With whatever colours, names and icons these files have.
    pub(in crate::rule) fn restyled(self, files: &[Arc<RuleFile>]) -> Self {
        Self { look: Arc::new(appearance::restyled((*self.look).clone(), files)), ..self }
    }

    pub(in crate::rule) fn transposed(&self) -> Self {
        let mut turned = self.clone();
        let table_offsets = turned.table.iter_mut().flat_map(|table| &mut table.offsets);
        turned.diagram.offsets.iter_mut().chain(table_offsets).for_each(|(dx, dy)| std::mem::swap(dx, dy));
        turned
    }

    pub(in crate::rule) fn keeps_empty(&self) -> bool {
        self.diagram.next_state(|_, _| 0) == 0
    }

    /// Whether it is sure to be the same under every rotation and reflection of the square.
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

    /// The end of a sentence that says which line decides a cell's fate.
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
