//! The field for typing a rule, which marks any fault in the text.

use super::Interface;
use super::widgets::{caption, line_that_wraps, note};
use crate::editor::command::Command;
use crate::rule::names;
use crate::{Rule, RuleError, text};
use egui::text::LayoutJob;
use egui::{Label, RichText, Stroke, TextFormat, TextStyle, Ui};

/// What the text in the rule's field means.
#[derive(Clone)]
pub(super) enum TypedRule {
    /// The text means the rule that is in use.
    Unchanged,
    /// The text means another rule, which has this canonical spelling.
    Other(String),
    Wrong(RuleError),
}

fn show_fault(ui: &mut Ui, error: &RuleError) {
    let red = ui.visuals().error_fg_color;
    let mut job = LayoutJob::default();
    let plain = TextFormat::simple(TextStyle::Monospace.resolve(ui.style()), ui.visuals().text_color());
    let marked = TextFormat { color: red, underline: Stroke::new(1.5, red), ..plain.clone() };
    for (part, format) in error.parts().into_iter().zip([plain.clone(), marked, plain]) {
        job.append(&part.chars().take(100).collect::<String>(), 0.0, format);
    }
    ui.add(Label::new(job).wrap());
    ui.add(Label::new(RichText::new(text::capitalised(error.cause())).small().color(red)).wrap());
}

impl Interface {
    pub(super) fn show_rule(&mut self, ui: &mut Ui, rule: &Rule) {
        self.show_rule_list(ui, rule);
        let field = line_that_wraps(&mut self.world.rule_text).font(TextStyle::Monospace);
        let field =
            ui.add(field).accessible_name("Rule").on_hover_text("Type a rule string or a name, and press Enter");
        let is_entered = field.has_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter));
        match self.reading(rule) {
            _ if !field.lost_focus() && !is_entered => {}
            _ if ui.input(|input| input.key_pressed(egui::Key::Escape)) => self.world.shown = None,
            TypedRule::Other(_) => self.perform(Command::FindRule(self.world.rule_text.clone())),
            _ => {}
        }
        if is_entered {
            field.surrender_focus();
        }
        match self.reading(rule) {
            TypedRule::Wrong(error) => show_fault(ui, &error),
            TypedRule::Other(spelling) => {
                let is_table = Rule::may_need_file(&spelling);
                let ambiguity = names::ambiguity(&self.world.rule_text).filter(|_| !is_table);
                let warning = ambiguity.map(|warning| format!(" {warning}.")).unwrap_or_default();
                caption(ui, format!("Enter switches to {spelling}.{warning}"))
            }
            TypedRule::Unchanged => {
                let about = super::rule_list::described(rule).map_or("", |(_, about)| about);
                // A click on a neighbour count changes the description, which must not move those buttons.
                if rule.counts().is_some() { caption(ui, about) } else { note(ui, about) }
            }
        }
        if rule.period().varies_in_space() {
            note(ui, "Patterns are pasted and moved two cells at a time, so that they keep their behaviour.");
        }
        self.show_counts(ui, rule);
        self.show_rule_design(ui, rule);
        if rule.is_reversible() {
            self.with_modes(|modes| ui.checkbox(&mut modes.runs_backwards, "Run backwards"));
        }
    }

    /// Returns what the typed text means. It is worked out only when the text has changed, and a table is not compiled
    /// until it is chosen.
    fn reading(&mut self, rule: &Rule) -> TypedRule {
        let typed = &self.world.rule_text;
        self.world.reading.take_if(|(read, _)| read != typed);
        let read = || {
            if *typed == rule.text_without_grid() {
                return TypedRule::Unchanged;
            }
            let source = self.workspace.rule_source();
            let name = typed.split(':').next().unwrap_or("").trim();
            if Rule::may_need_file(typed)
                && let Some(table) = source.names().into_iter().find(|known| known.eq_ignore_ascii_case(name))
            {
                return TypedRule::Other(table);
            }
            match Rule::find(typed, &source) {
                Ok(found) if found.text_without_grid() == rule.text_without_grid() && !typed.contains(':') => {
                    TypedRule::Unchanged
                }
                Ok(found) => TypedRule::Other(found.to_string()),
                Err(error) => TypedRule::Wrong(error),
            }
        };
        self.world.reading.get_or_insert_with(|| (typed.clone(), read())).1.clone()
    }

    /// Changes the rule, and keeps the present grid.
    pub(super) fn use_rule_on_this_grid(&mut self, new_rule: Result<Rule, RuleError>) {
        let grid = self.workspace.tab().frame.rule.topology();
        match new_rule.map(|new_rule| new_rule.on(grid)) {
            Ok(Ok(rule)) => self.perform(Command::SetRule(rule)),
            Ok(Err(cause)) => self.workspace.notices.show_error(cause),
            Err(cause) => self.workspace.notices.show_error(cause),
        }
    }
}
