//! The list of rules to choose from: presets, the tables that were found, and all other names.

use super::Interface;
use super::widgets::section;
use crate::Rule;
use crate::editor::command::Command;
use crate::rule::RuleSource;
use crate::rule::names::{self, PRESETS};
use egui::text::LayoutJob;
use egui::{Button, ComboBox, PopupCloseBehavior, ScrollArea, TextEdit, TextFormat, TextStyle, Ui};
use std::sync::LazyLock;

/// Of the other names, which are hundreds.
const MOST_MATCHES: usize = 40;

/// The name and description of the preset or built-in table that a rule is.
pub(super) fn described(rule: &Rule) -> Option<(&'static str, &'static str)> {
    static SPELLINGS: LazyLock<Vec<String>> = LazyLock::new(|| {
        PRESETS
            .iter()
            .map(|preset| preset.spelling.parse().map(|rule: Rule| rule.text_without_grid()).unwrap_or_default())
            .collect()
    });
    let spelling = rule.text_without_grid();
    let preset = SPELLINGS.iter().position(|known| *known == spelling).map(|index| &PRESETS[index]);
    let built_in = RuleSource::BUILT_IN.iter().find(|(name, _)| *name == spelling).copied();
    preset.map(|preset| (preset.names[0], preset.about)).or(built_in)
}

#[derive(Default)]
pub(super) struct RuleList {
    search: String,
    /// Looked for each time that the list opens.
    tables: Option<Vec<String>>,
}

struct Row<'a> {
    name: &'a str,
    about: &'a str,
    spelling: &'a str,
}

fn show_row(ui: &mut Ui, row: &Row, is_chosen: bool) -> bool {
    let (mut job, style) =
        (LayoutJob::default(), |kind: TextStyle, colour| TextFormat::simple(kind.resolve(ui.style()), colour));
    job.append(
        &row.name.chars().take(44).collect::<String>(),
        0.0,
        style(TextStyle::Body, ui.visuals().strong_text_color()),
    );
    if !row.about.is_empty() {
        let about: String = row.about.chars().take(70).collect();
        job.append(&format!("\n{about}"), 0.0, style(TextStyle::Small, ui.visuals().text_color()));
    }
    ui.add(Button::selectable(is_chosen, job)).accessible_name(row.name).clicked()
}

impl Interface {
    pub(super) fn show_rule_list(&mut self, ui: &mut Ui, rule: &Rule) {
        let spelling = rule.text_without_grid();
        let unnamed = if Rule::may_need_file(&spelling) { &spelling } else { "Your own" };
        let name = described(rule).map_or(unnamed, |(name, _)| name);
        let picker =
            ComboBox::from_id_salt("presets").selected_text(name).width(ui.available_width()).height(480.0).truncate();
        let picker = picker
            .close_behavior(PopupCloseBehavior::CloseOnClickOutside)
            .show_ui(ui, |ui| self.show_rule_rows(ui, name));
        if picker.inner.is_none() {
            self.world.list = RuleList::default();
        }
        picker.response.accessible_name("Named rules");
    }

    fn show_rule_rows(&mut self, ui: &mut Ui, chosen: &str) {
        ui.set_min_width(360.0);
        let list = &mut self.world.list;
        let search =
            TextEdit::singleline(&mut list.search).hint_text("Search hundreds of names").desired_width(f32::INFINITY);
        let search = ui.add(search.margin(5.0)).accessible_name("Search the rules");
        let tables = list.tables.get_or_insert_with(|| {
            search.request_focus();
            self.workspace.rule_source().names()
        });
        let presets =
            PRESETS.iter().map(|preset| Row { name: preset.names[0], about: preset.about, spelling: preset.spelling });
        let about =
            |name: &str| RuleSource::BUILT_IN.iter().find(|(known, _)| *known == name).map_or("", |(_, about)| about);
        let (built_in, found): (Vec<_>, Vec<_>) = tables
            .iter()
            .map(|name| Row { name, about: about(name), spelling: name })
            .partition(|row| !row.about.is_empty());
        let wanted = list.search.trim().to_lowercase();
        let others = names::more().map(|(name, spelling)| Row { name, about: spelling, spelling });
        let others =
            others.filter(|row| !wanted.is_empty() && row.name.to_lowercase().contains(&wanted)).take(MOST_MATCHES);
        let groups = [
            ("Well known", presets.collect()),
            ("Wires, ants and machines", built_in),
            ("Rule files", found),
            ("More names", others.collect()),
        ];
        let mut picked = None;
        let height = (ui.ctx().content_rect().height() - 220.0).clamp(80.0, 350.0);
        ScrollArea::vertical().max_height(height).min_scrolled_height(height).auto_shrink(false).show(ui, |ui| {
            for (title, mut rows) in groups {
                rows.retain(|row| row.name.to_lowercase().contains(&wanted));
                if !rows.is_empty() {
                    section(ui, title);
                }
                for row in rows {
                    if show_row(ui, &row, row.name == chosen) {
                        picked = Some(row.spelling.to_owned());
                    }
                }
            }
        });
        if let Some(spelling) = picked {
            self.perform(Command::FindRule(spelling));
            ui.close();
        }
    }
}
