//! The Analyse tab: the population graph, explain mode, identify and census.

use super::Interface;
use super::style::MARKER;
use super::widgets::{miniature, note, section, text_button, thumbnail};
use crate::editor::command::Command;
use crate::editor::file_dialog::Purpose;
use crate::text;
use egui::{Label, RichText, Ui};
use egui_plot::{AxisHints, GridMark, HoverPosition, Line, Plot};
use lucide_icons::Icon;
use std::ops::RangeInclusive;

/// A census of a large soup has a long tail.
const MOST_ROWS: usize = 200;

/// `12k`, `3.4M`: short enough for an axis.
pub(super) fn compact(value: f64) -> String {
    let words = text::in_words(value.abs());
    let short = [(" thousand", "k"), (" million", "M"), (" billion", "G"), (" trillion", "T")]
        .iter()
        .fold(words, |words, (long, short)| words.replace(long, short));
    format!(
        "{}{}",
        if value < 0.0 { "-" } else { "" },
        if short.contains(' ') { format!("{:.0e}", value.abs()) } else { short }
    )
}

/// Two to five of them, which is all that a small graph has room for.
fn round_marks((low, high): (f64, f64)) -> Vec<GridMark> {
    let decade = 10_f64.powf(((high - low) / 5.0).log10().floor());
    let step_size = [1.0, 2.0, 5.0]
        .map(|factor| factor * decade)
        .into_iter()
        .find(|step| 5.0 * step >= high - low)
        .unwrap_or(10.0 * decade);
    (0..6)
        .map(|index| GridMark { value: ((low / step_size).ceil() + f64::from(index)) * step_size, step_size })
        .filter(|mark| mark.value <= high)
        .collect()
}

impl Interface {
    pub(super) fn show_analysis(&mut self, ui: &mut Ui) {
        section(ui, "Population");
        let points = self.workspace.tab().graph_points(600);
        let first = points.first().map_or(0.0, |point| point[0]);
        let plot = Plot::new("population")
            .height(140.0)
            .allow_drag(false)
            .allow_zoom(false)
            .allow_scroll(false)
            .allow_boxed_zoom(false)
            .include_y(0.0)
            .include_y(5.0)
            .include_x(first)
            .include_x(first + 10.0);
        let label = |mark: GridMark, _: &RangeInclusive<f64>| {
            if mark.value.fract() == 0.0 { compact(mark.value) } else { String::new() }
        };
        plot.custom_x_axes(vec![AxisHints::new_x().formatter(label).label_spacing(30.0..=34.0)])
            .custom_y_axes(vec![AxisHints::new_y().formatter(label).label_spacing(16.0..=18.0)])
            .x_grid_spacer(|axis| round_marks(axis.bounds))
            .y_grid_spacer(|axis| round_marks(axis.bounds))
            .label_formatter(|hover| match hover {
                HoverPosition::NearDataPoint { position, .. } => {
                    Some(format!("generation {}\n{} cells", position.x, position.y))
                }
                HoverPosition::Elsewhere { .. } => None,
            })
            .show(ui, |plot| plot.line(Line::new("population", points).color(MARKER).width(1.5)))
            .response
            .accessible_name("Population over time");
        ui.horizontal(|ui| {
            if text_button(ui, Icon::Download, "Export CSV…").clicked() {
                self.perform(Command::Choose(Purpose::Csv));
            }
            self.button_for(ui, Command::ToggleExplain);
        });
        self.with_modes(|modes| ui.checkbox(&mut modes.stops_when_stable, "Stop when it dies or repeats"));

        section(ui, if self.workspace.tab().view.selection.is_some() { "The selection" } else { "The pattern" });
        ui.horizontal(|ui| {
            for (command, icon, label, about) in [
                (
                    Command::Identify,
                    Icon::Microscope,
                    "Identify",
                    "Is it a still life, an oscillator or a spaceship? How does it end?",
                ),
                (Command::Census, Icon::ListOrdered, "Census", "Run a copy until it settles, and count what is left"),
            ] {
                if ui
                    .add_enabled_ui(self.workspace.can(&command), |ui| text_button(ui, icon, label))
                    .inner
                    .on_hover_text(about)
                    .clicked()
                {
                    self.perform(command);
                }
            }
        });
        note(ui, "Point at an object to see its name.");
        self.show_identity(ui);
        self.show_census(ui);
    }

    fn show_identity(&mut self, ui: &mut Ui) {
        let Some((generation, identity)) = &self.workspace.tab().findings.identity else { return };
        section(ui, &format!("Identified at generation {}", text::grouped(generation)));
        if let Some(name) = identity.name {
            ui.strong(text::capitalised(name));
        }
        ui.add(Label::new(text::capitalised(&identity.to_string())).wrap());
        if let Some(code) = &identity.apgcode {
            let code_label = Label::new(RichText::new(format!("apgcode {code}")).small().weak())
                .truncate()
                .sense(egui::Sense::click());
            if ui.add(code_label).on_hover_text("Click to copy").clicked() {
                ui.copy_text(code.clone());
            }
        }
    }

    fn show_census(&mut self, ui: &mut Ui) {
        let Some((generation, census)) = &self.workspace.tab().findings.census else { return };
        section(ui, &format!("Census from generation {}", text::grouped(generation)));
        ui.add(Label::new(text::capitalised(&census.summary())).wrap());
        let end = census.lifespan.filter(|&lifespan| lifespan > 0).map(|lifespan| generation + lifespan);
        let goes = end.is_some() && text_button(ui, Icon::Flag, "Go there").clicked();
        for tally in census.objects.iter().take(MOST_ROWS) {
            ui.horizontal(|ui| {
                let is_in_view = ui.clip_rect().expand(40.0).contains(ui.cursor().min);
                thumbnail(
                    ui,
                    &if is_in_view { miniature(&tally.example) } else { Default::default() },
                    self.workspace.tab().palette(),
                    34.0,
                );
                ui.add_sized([52.0, 34.0], Label::new(RichText::new(text::grouped(tally.count)).strong()));
                ui.add(Label::new(tally.name.unwrap_or(&tally.apgcode)).truncate()).on_hover_text(&tally.apgcode);
            });
        }
        if census.objects.len() > MOST_ROWS {
            note(ui, format!("And {}.", text::counted(census.objects.len() - MOST_ROWS, "rarer kind")));
        }
        end.filter(|_| goes)
            .into_iter()
            .for_each(|generation| self.perform(Command::GoTo { generation, continues: false }));
    }
}
