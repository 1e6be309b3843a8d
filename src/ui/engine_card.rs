//! The engine's name in the status bar, and the card that it opens: what is running, why, and how to change it.

use super::Interface;
use super::commands::{Action, Dialog};
use super::widgets::{glyph, note, section};
use crate::editor::command::Command;
use crate::engine::choice;
use crate::{EngineKind, text};
use egui::{Button, Label, Popup, PopupCloseBehavior, RectAlign, RichText, Ui};
use lucide_icons::Icon;

pub(super) fn engine_name(engine: EngineKind) -> &'static str {
    match engine {
        EngineKind::Gpu => "GPU",
        EngineKind::Cpu => "CPU",
        EngineKind::HashLife => "HashLife",
        EngineKind::Reference => "Reference",
    }
}

fn about(engine: Option<EngineKind>) -> &'static str {
    match engine {
        None => "Lifeloom measures the engines, and uses the fastest.",
        Some(EngineKind::Gpu) => "The graphics card. It is best for huge, busy grids.",
        Some(EngineKind::Cpu) => "The processor. It skips the areas that have settled.",
        Some(EngineKind::HashLife) => "It reuses results, so regular patterns can jump far ahead.",
        Some(EngineKind::Reference) => "A slow and simple engine that the others are checked against.",
    }
}

impl Interface {
    pub(super) fn show_engine_button(&mut self, ui: &mut Ui) {
        let Some(engine) = self.workspace.tab().frame.engine else { return };
        let icon = if engine == EngineKind::Gpu { Icon::Zap } else { Icon::Cpu };
        let label = format!("{} engine", engine_name(engine));
        let button = Button::new((glyph(icon).size(14.0), label, glyph(Icon::ChevronUp).size(12.0)));
        let button = ui.add(button).accessible_name("Engine").on_hover_text("What is running the world, and why");
        Popup::from_toggle_button_response(&button)
            .align(RectAlign::TOP_END)
            .gap(8.0)
            .close_behavior(PopupCloseBehavior::CloseOnClickOutside)
            .frame(egui::Frame::popup(ui.style()).inner_margin(14))
            .show(|ui| self.show_engine_card(ui, engine));
    }

    fn show_engine_card(&mut self, ui: &mut Ui, engine: EngineKind) {
        ui.set_width(370.0);
        ui.spacing_mut().item_spacing = egui::vec2(4.0, 6.0);
        ui.spacing_mut().button_padding.x = 8.0;
        let frame = &self.workspace.tab().frame;
        let chosen = frame.named_engine;
        let rule = frame.rule.clone();
        let headline = format!("{}, because {}", engine_name(engine), frame.engine_reason);
        ui.add(Label::new(RichText::new(headline).size(16.0).strong()).wrap());
        note(ui, frame.device.clone());
        section(ui, "Run this world on");
        ui.horizontal(|ui| {
            for engine in std::iter::once(None).chain(EngineKind::ALL.map(Some)) {
                let objection = engine.and_then(|engine| choice::objection(engine, &rule));
                let button = Button::new(engine.map_or("Automatic", engine_name)).selected(engine == chosen);
                let button = ui
                    .add_enabled(objection.is_none(), button)
                    .on_hover_text(about(engine))
                    .on_disabled_hover_text(text::capitalised(&objection.unwrap_or_default()));
                if button.clicked() {
                    self.perform(Command::SetEngine(engine));
                }
            }
        });
        note(ui, format!("{}\nEvery engine gives the same cells.", about(chosen)));
        let benchmark = Button::new((glyph(Icon::Gauge).size(14.0), "Benchmark…"));
        if ui.add(benchmark).accessible_name("Benchmark the engines").clicked() {
            self.act(Action::Open(Dialog::Benchmark), ui.ctx());
            ui.close();
        }
    }
}
