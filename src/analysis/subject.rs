//! Prepares a pattern for analysis. Under History and Super rules, that removes the trails and other marks.

use crate::format::Document;
use crate::rule::Unmarked;
use crate::{Pattern, Rule};

pub(crate) struct AnalysedPattern {
    pub document: Document,
    /// Cells that never change and affect their neighbours, but do not count as objects.
    pub walls: Pattern,
    /// The rule under which the objects get their codes and names.
    pub naming_rule: Rule,
}

impl AnalysedPattern {
    pub(crate) fn of(document: &Document) -> Self {
        let cells = &document.pattern;
        let only = |cells: &Pattern, wanted: u8| cells.map_states(|state| if state == wanted { state } else { 0 });
        let naming_rule = document.rule.unmarked(|_| false).map_or_else(|| document.rule.clone(), |plain| plain.rule);
        let (pattern, rule, walls) = match document.rule.unmarked(|state| !only(cells, state).is_empty()) {
            Some(Unmarked { rule, states }) => {
                let pattern = cells.map_states(|state| states.get(usize::from(state)).copied().unwrap_or(0));
                let walls = only(&pattern, Unmarked::WALL);
                (pattern, rule, walls)
            }
            None => (cells.clone(), document.rule.clone(), Pattern::default()),
        };
        let document = Document { generation: document.generation.clone(), ..Document::new(pattern, rule) };
        Self { document, walls, naming_rule }
    }
}
