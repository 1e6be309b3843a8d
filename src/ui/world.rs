//! The World page. It begins with the main jobs of painting, edges and grid size, and ends with the rule and soups.

use super::Interface;
use super::widgets::{field, section, text_button};
use crate::Rule;
use crate::editor::TabId;
use crate::editor::command::Command;
use crate::editor::settings::{MAX_SOUP_SIDE, Settings};
use egui::{DragValue, Slider, Ui};
use lucide_icons::Icon;

#[derive(Default)]
pub(super) struct WorldForm {
    /// The tab and the rule that the rule's field was last filled from.
    pub shown: Option<(TabId, Rule)>,
    pub rule_text: String,
    /// The text that was last typed in the rule's field, and what it was found to mean.
    pub reading: Option<(String, super::rule::TypedRule)>,
    pub list: super::rule_list::RuleList,
    pub counts: super::rule_counts::CountsForm,
    pub inventor: super::rule_design::Inventor,
    pub grid: super::grid::GridForm,
}

impl Interface {
    pub(super) fn show_world(&mut self, ui: &mut Ui) {
        let rule = self.workspace.tab().frame.rule.clone();
        let shown = Some((self.workspace.tab().id, rule.clone()));
        if self.world.shown != shown {
            self.world.rule_text = rule.text_without_grid();
            self.world.reading = None;
            self.world.shown = shown;
        }
        section(ui, "Paint");
        self.show_paint(ui);
        self.show_grid(ui);
        section(ui, "Rule");
        self.show_rule(ui, &rule);
        section(ui, "Soup");
        self.show_soup(ui);
    }

    fn show_soup(&mut self, ui: &mut Ui) {
        field(ui, "Density", |ui| {
            self.with_settings(|settings| ui.add(Slider::new(&mut settings.density_percent, 0..=100).suffix("%")))
                .accessible_name("Density")
        });
        if !self.workspace.tab().frame.rule.topology().is_bounded() {
            field(ui, "Side", |ui| {
                let side = |settings: &mut Settings| {
                    ui.add(DragValue::new(&mut settings.soup_side).range(1..=MAX_SOUP_SIDE).suffix(" cells"))
                };
                self.with_settings(side).accessible_name("Side of a soup")
            });
        }
        field(ui, "Seed", |ui| {
            ui.spacing_mut().interact_size.x = 72.0;
            self.with_toolbox(|toolbox| ui.add(DragValue::new(&mut toolbox.seed).range(0..=1_u64 << 53)))
                .accessible_name("Seed");
            let fill = text_button(ui, Icon::PaintBucket, "Fill");
            if fill.on_hover_text("Start again from the soup of this seed").clicked() {
                self.perform(Command::RandomFill { reseeds: false });
            }
        });
    }
}
