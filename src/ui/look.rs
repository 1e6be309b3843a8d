//! The Look page: effects, themes, colours and the other settings.

use super::commands::{Action, Dialog};
use super::widgets::{fault, field, note, section};
use super::{Interface, style};
use crate::Rule;
use crate::editor::command::Command;
use crate::editor::settings::{Appearance, Settings};
use crate::render::palette::Palette;
use crate::render::theme::Theme;
use crate::simulation::pacing::Speed;
use clap::ValueEnum;
use egui::{Atom, Button, DragValue, Rect, TextEdit, Ui, Vec2, vec2};
use std::sync::LazyLock;

static PALETTES: LazyLock<Vec<Palette>> = LazyLock::new(|| {
    Theme::value_variants().iter().map(|&theme| Palette::new(theme, Rule::default().look())).collect()
});

/// Paints a few cells in the theme's colours at the right end of its button.
fn sample(ui: &Ui, button: Rect, palette: &Palette) {
    let strip = Rect::from_min_max(button.right_top() + vec2(-104.0, 4.0), button.max - vec2(4.0, 4.0));
    ui.painter().rect_filled(strip, 4.0, style::colour(palette.background()));
    for (place, level) in [7, 22, 49, 94, 151, 250].into_iter().enumerate() {
        let shows_trail = matches!(palette.theme, Theme::Trails | Theme::Heat) && place < 5;
        let colour = if shows_trail { palette.dead[50 * place + 50] } else { palette.live[level] };
        let cell =
            Rect::from_center_size(strip.left_center() + vec2(12.0 + 15.0 * place as f32, 0.0), Vec2::splat(13.0));
        ui.painter().rect_filled(cell, 3.0, style::colour(colour));
    }
}

impl Interface {
    /// Adds its buttons from right to left.
    pub(super) fn show_theme_swatches(&mut self, ui: &mut Ui) {
        let themes = [Theme::OneColour, Theme::Smooth, Theme::Coordinate];
        for palette in themes.iter().filter_map(|&theme| PALETTES.iter().find(|palette| palette.theme == theme)) {
            let name = format!("{} theme", palette.theme.title());
            let button = Button::selectable(self.workspace.theme() == palette.theme, "").min_size(Vec2::splat(24.0));
            let button = ui.add(button).accessible_name(&name).on_hover_text(name);
            ui.painter().rect_filled(
                Rect::from_center_size(button.rect.center(), Vec2::splat(18.0)),
                4.0,
                style::colour(palette.background()),
            );
            for (level, offset) in
                [(22, vec2(-4.0, -4.0)), (49, vec2(4.0, -4.0)), (49, vec2(-4.0, 4.0)), (94, vec2(4.0, 4.0))]
            {
                let cell = Rect::from_center_size(button.rect.center() + offset, Vec2::splat(7.0));
                ui.painter().rect_filled(cell, 2.0, style::colour(palette.live[level]));
            }
            if button.clicked() {
                self.perform(Command::SetTheme(palette.theme));
            }
        }
    }

    pub(super) fn show_look(&mut self, ui: &mut Ui) {
        section(ui, "Effects");
        ui.horizontal(|ui| {
            self.button_for(ui, Command::ToggleTrails);
            self.button_for(ui, Command::ToggleGlow);
        });
        self.with_settings(|settings| ui.checkbox(&mut settings.reduce_flashing, "Reduce flashing"))
            .on_hover_text("While the world runs, cells fade in and out instead of switching at once");
        section(ui, "Theme");
        self.show_themes(ui);
        section(ui, "Colours");
        self.show_colours(ui);
        section(ui, "Guides");
        ui.horizontal(|ui| {
            self.button_for(ui, Command::ToggleGridLines);
            self.button_for(ui, Command::ToggleAxes);
            self.button_for(ui, Command::ToggleMinimap);
        });
        self.with_settings(|settings| show_settings(ui, settings));
        self.show_new_tab_settings(ui);
        section(ui, "Keys");
        self.button_for(ui, Action::Open(Dialog::Keys));
    }

    fn show_new_tab_settings(&mut self, ui: &mut Ui) {
        section(ui, "New tabs");
        let mut is_rule_entered = false;
        self.with_settings(|settings| {
            for (title, typed) in [("Rule", &mut settings.new_tab_rule), ("Speed", &mut settings.new_tab_speed)] {
                let input = TextEdit::singleline(typed).hint_text("As in the active tab").desired_width(f32::INFINITY);
                let input = field(ui, title, |ui| {
                    ui.add(input.margin(vec2(6.0, 4.0))).accessible_name(format!("{title} of a new tab"))
                });
                is_rule_entered |= title == "Rule" && input.lost_focus();
            }
        });
        let settings = self.workspace.settings();
        let speed = settings.new_tab_speed.trim();
        if let Err(cause) = speed.parse::<Speed>()
            && !speed.is_empty()
        {
            fault(ui, &cause);
        }
        // Finding a rule may read files, so it is checked only when the field is left.
        let rule = settings.new_tab_rule.trim();
        if is_rule_entered
            && !rule.is_empty()
            && let Err(cause) = Rule::find(rule, &self.workspace.rule_source())
        {
            self.workspace.notices.show_error(cause);
        }
    }

    fn show_themes(&mut self, ui: &mut Ui) {
        for palette in PALETTES.iter() {
            let theme = palette.theme;
            let size = vec2(ui.available_width(), 28.0);
            let about = theme
                .to_possible_value()
                .and_then(|value| value.get_help().map(ToString::to_string))
                .unwrap_or_default();
            let button = ui
                .add(
                    Button::new((theme.title(), Atom::grow())).selected(self.workspace.theme() == theme).min_size(size),
                )
                .on_hover_text(about);
            sample(ui, button.rect, palette);
            if button.clicked() {
                self.perform(Command::SetTheme(theme));
            }
        }
    }
}

fn show_settings(ui: &mut Ui, settings: &mut Settings) {
    ui.horizontal(|ui| {
        ui.label("A major line every");
        ui.add(DragValue::new(&mut settings.major_lines).range(0..=1000).suffix(" cells"))
            .accessible_name("Major lines")
            .on_hover_text("With 0, there are no major lines");
    });
    section(ui, "Controls");
    ui.horizontal(|ui| {
        for (appearance, name) in
            [(Appearance::System, "System"), (Appearance::Dark, "Dark"), (Appearance::Light, "Light")]
        {
            ui.selectable_value(&mut settings.appearance, appearance, name);
        }
    });
    section(ui, "Time");
    field(ui, "Big step", |ui| {
        ui.add(DragValue::new(&mut settings.big_step).range(1..=1_u64 << 53).suffix(" generations"))
            .accessible_name("Big step size")
    });
    field(ui, "History", |ui| {
        ui.add(DragValue::new(&mut settings.history_mebibytes).range(1..=1 << 20).suffix(" MiB"))
            .accessible_name("History memory")
    });
    note(ui, "All tabs share this memory. With less of it, rewinding takes longer, but is still exact.");
    section(ui, "At the start");
    ui.checkbox(&mut settings.reopens_files, "Go on where I left off").on_hover_text(
        "Bring back the open files with their views and speeds, the active tab, the tool and the side panel",
    );
}
