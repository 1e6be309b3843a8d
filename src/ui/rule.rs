//! The rule picker: presets, the rule's text with its faults marked, and birth and survival counts.

use super::Interface;
use super::widgets::caption;
use crate::editor::command::Command;
use crate::rule::names::{PRESETS, Preset};
use crate::{Rule, RuleError, text};
use egui::text::LayoutJob;
use egui::{Button, ComboBox, Label, RichText, Stroke, TextEdit, TextFormat, TextStyle, Ui, vec2};
use std::sync::LazyLock;

static PRESET_RULES: LazyLock<Vec<(&Preset, Rule)>> =
    LazyLock::new(|| PRESETS.iter().filter_map(|preset| Some((preset, preset.spelling.parse().ok()?))).collect());

fn preset_label(ui: &Ui, preset: &Preset) -> LayoutJob {
    let mut job = LayoutJob::default();
    job.append(
        preset.names[0],
        0.0,
        TextFormat::simple(TextStyle::Body.resolve(ui.style()), ui.visuals().strong_text_color()),
    );
    job.append(
        &format!("\n{}", preset.about),
        0.0,
        TextFormat::simple(TextStyle::Small.resolve(ui.style()), ui.visuals().text_color()),
    );
    job
}

fn show_fault(ui: &mut Ui, error: &RuleError) {
    let (red, mut job) = (ui.visuals().error_fg_color, LayoutJob::default());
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
        let preset = PRESET_RULES
            .iter()
            .find(|(_, known)| known.family() == rule.family() && known.neighbours() == rule.neighbours())
            .map(|(preset, _)| *preset);
        ui.horizontal(|ui| {
            let name = preset.map_or("Your own", |preset| preset.names[0]);
            let picker =
                ComboBox::from_id_salt("presets").selected_text(name).width(128.0).truncate().show_ui(ui, |ui| {
                    ui.set_min_width(340.0);
                    for (other, law) in PRESET_RULES.iter() {
                        let is_chosen = preset.is_some_and(|preset| preset.names == other.names);
                        if ui
                            .add(Button::selectable(is_chosen, preset_label(ui, other)))
                            .accessible_name(other.names[0])
                            .clicked()
                        {
                            self.use_law(law);
                        }
                    }
                });
            picker.response.accessible_name("Named rules");
            let field = TextEdit::singleline(&mut self.world.rule_text)
                .font(TextStyle::Monospace)
                .desired_width(f32::INFINITY)
                .margin(vec2(6.0, 5.0));
            let field = ui.add(field).accessible_name("Rule").on_hover_text("Any spelling or name, then Enter");
            match self.world.rule_text.parse::<Rule>() {
                _ if !field.lost_focus() => {}
                _ if ui.input(|input| input.key_pressed(egui::Key::Escape)) => self.world.shown = None,
                Ok(typed) if self.world.rule_text.contains(':') => self.perform(Command::SetRule(typed)),
                Ok(typed) => self.use_law(&typed),
                Err(_) => {}
            }
        });
        match self.world.rule_text.parse::<Rule>() {
            Err(error) => show_fault(ui, &error),
            Ok(typed) if typed.law_text() != rule.law_text() || !typed.topology().is_plane() => {
                caption(ui, format!("Enter switches to {typed}."))
            }
            Ok(_) => caption(ui, preset.map_or("", |preset| preset.about)),
        }
        self.show_counts(ui, rule);
        if rule.is_reversible() {
            self.with_modes(|modes| ui.checkbox(&mut modes.runs_backwards, "Run backwards"));
        }
    }

    /// On the present grid.
    fn use_law(&mut self, law: &Rule) {
        match law.on(self.workspace.tab().frame.rule.topology()) {
            Ok(rule) => self.perform(Command::SetRule(rule)),
            Err(cause) => self.workspace.notices.fail(cause),
        }
    }

    fn show_counts(&mut self, ui: &mut Ui, rule: &Rule) {
        let Some(counts) = rule.near().and_then(|near| near.counts()) else { return };
        for (row, (name, about)) in
            [("Birth", "A dead cell is born with"), ("Survival", "A live cell survives with")].into_iter().enumerate()
        {
            super::widgets::field(ui, name, |ui| {
                (ui.spacing_mut().item_spacing.x, ui.spacing_mut().button_padding.x) = (2.0, 0.0);
                for (count, &is_set) in counts[row].iter().enumerate() {
                    let checkbox = ui.add_sized([19.5, 24.0], Button::new(count.to_string()).selected(is_set));
                    checkbox.widget_info(|| {
                        egui::WidgetInfo::selected(
                            egui::accesskit::Role::CheckBox,
                            true,
                            is_set,
                            format!("{name} {count}"),
                        )
                    });
                    if checkbox.on_hover_text(format!("{about} {}", text::counted(count, "neighbour"))).clicked() {
                        let mut changed = counts.clone();
                        changed[row][count] ^= true;
                        match rule.with_counts(&changed) {
                            Ok(law) => self.use_law(&law),
                            Err(error) => self.workspace.notices.fail(error),
                        }
                    }
                }
            });
        }
    }
}
