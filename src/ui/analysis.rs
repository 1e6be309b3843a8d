//! The Analyse page: the population graph, Explain, Identify and Census.

use super::Interface;
use super::style::MARKER;
use super::widgets::{glyph, icon_button, miniature, note, section, text_button, thumbnail};
use crate::analysis::Kind;
use crate::editor::command::Command;
use crate::editor::file_dialog::Purpose;
use crate::editor::source::Source;
use crate::format::Document;
use crate::text;
use egui::{Align, Button, Label, Layout, Popup, RichText, Ui};
use egui_plot::{AxisHints, GridMark, HoverPosition, Line, Plot, Points};
use lucide_icons::Icon;
use std::ops::RangeInclusive;

/// A census of a large soup has many rare objects, and only this many kinds are listed.
const MAX_ROWS: usize = 200;

/// Returns a number that is short enough for an axis, such as `12k` or `3.4M`.
fn compact(value: f64) -> String {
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

/// Returns two to five marks at round numbers, which is all that a small graph has room for.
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
        let stretches = self.workspace.tab().graph_stretches(600);
        let first = stretches.iter().flatten().next().map_or(0.0, |point| point[0]);
        let has_gaps = stretches.len() > 1;
        let plot = Plot::new("population")
            .grid_color(ui.visuals().window_stroke.color)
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
            .show(ui, |plot| {
                for points in stretches {
                    if has_gaps {
                        let ends: Vec<[f64; 2]> = points.first().into_iter().chain(points.last()).copied().collect();
                        plot.points(Points::new("population", ends).color(MARKER).radius(2.0));
                    }
                    plot.line(Line::new("population", points).color(MARKER).width(1.5));
                }
            })
            .response
            .accessible_name("Population over time");
        if has_gaps {
            note(ui, "A gap is a jump over generations that were not counted.");
        }
        ui.horizontal(|ui| {
            if text_button(ui, Icon::Download, "Export CSV…").clicked() {
                self.perform(Command::Choose(Purpose::Csv));
            }
            self.button_for(ui, Command::ToggleExplain);
        });
        self.with_modes(|modes| ui.checkbox(&mut modes.stops_when_stable, "Stop when it dies or repeats"));

        section(ui, if self.workspace.tab().view.selection.is_some() { "The selection" } else { "The pattern" });
        ui.horizontal_wrapped(|ui| {
            for (command, icon, label, about) in [
                (
                    Command::Identify,
                    Icon::Microscope,
                    "Identify",
                    "Is it a still life, an oscillator, a spaceship or a gun? How does it end?",
                ),
                (
                    Command::CountObjects,
                    Icon::Tally5,
                    "Count objects now",
                    "Count the objects as they are, without running anything",
                ),
                (
                    Command::Census,
                    Icon::ListOrdered,
                    "Census after settling",
                    "Run a copy until it settles, and count what is left",
                ),
            ] {
                let button = Button::new((glyph(icon).size(14.0), label));
                if ui
                    .add_enabled(self.workspace.can(&command), button)
                    .accessible_name(label)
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
        for (label, value) in identity.details() {
            ui.horizontal(|ui| {
                ui.label(RichText::new(text::capitalised(label)).weak());
                let shown = ui.add(Label::new(&value).truncate().sense(egui::Sense::click()));
                if shown.on_hover_text("Click to copy").clicked() {
                    ui.copy_text(value);
                }
            });
        }
        if identity.kind == Kind::Oscillator && identity.figures.is_some() {
            self.with_modes(|modes| ui.checkbox(&mut modes.shows_rotor, "Colour the rotor and the stator"))
                .on_hover_text("Orange frames are the cells that change, and blue squares those that stay alive");
        }
    }

    fn show_census(&mut self, ui: &mut Ui) {
        let Some((generation, census)) = &self.workspace.tab().findings.census else { return };
        if self.workspace.tab().findings.is_census_immediate {
            section(ui, &format!("Objects at generation {}", text::grouped(generation)));
            let objects = text::counted(census.objects.iter().map(|tally| tally.count).sum::<u64>(), "object");
            let changing = format!(", and {} of changing cells", text::counted(census.unresolved, "group"));
            ui.add(Label::new(objects + if census.unresolved > 0 { &changing } else { "" }).wrap());
        } else {
            section(ui, &format!("Census after running from generation {}", text::grouped(generation)));
            ui.add(Label::new(text::capitalised(&census.summary())).wrap());
        }
        let end = census.lifespan.filter(|&lifespan| lifespan > 0).map(|lifespan| generation + lifespan);
        let goes = end.is_some() && text_button(ui, Icon::Flag, "Go there").clicked();
        let rows = census.objects.len().min(MAX_ROWS);
        let rarer = census.objects.len().saturating_sub(MAX_ROWS);
        for row in 0..rows {
            self.show_tally(ui, row);
        }
        if rarer > 0 {
            note(ui, format!("And {}.", text::counted(rarer, "rarer kind")));
        }
        if let Some(generation) = end.filter(|_| goes) {
            self.perform(Command::GoTo { generation, continues: false });
        }
    }

    fn show_tally(&mut self, ui: &mut Ui, row: usize) {
        let tab = self.workspace.tab();
        let Some((_, census)) = &tab.findings.census else { return };
        let Some(tally) = census.objects.get(row) else { return };
        let name = tally.name.unwrap_or(&tally.apgcode).to_owned();
        let mut is_sought = false;
        let more = ui.horizontal(|ui| {
            let is_in_view = ui.clip_rect().expand(40.0).contains(ui.cursor().min);
            thumbnail(
                ui,
                &if is_in_view { miniature(&tally.example) } else { Default::default() },
                tab.palette(),
                34.0,
            );
            ui.strong(text::grouped(tally.count));
            let buttons = |ui: &mut Ui| {
                ui.spacing_mut().item_spacing.x = 0.0;
                let more = icon_button(ui, Icon::Ellipsis, &format!("More about {name}"), false);
                is_sought = icon_button(ui, Icon::LocateFixed, &format!("Find {name}"), false)
                    .on_hover_text("Show the next one on the canvas")
                    .clicked();
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| ui.add(Label::new(&name).truncate()));
                more
            };
            ui.with_layout(Layout::right_to_left(Align::Center), buttons).inner
        });
        let apgcode = tally.apgcode.clone();
        let mut object = Document::new(tally.example.clone(), tab.frame.rule.on_the_plane());
        object.generation = tally.example_phase.into();
        Popup::menu(&more.inner).show(|ui| self.show_object_menu(ui, &name, &apgcode, object));
        if is_sought {
            self.perform(Command::FindObject(row));
        }
    }

    /// Shows the menu for an object from a census or a search.
    pub(super) fn show_object_menu(&mut self, ui: &mut Ui, name: &str, apgcode: &str, mut object: Document) {
        ui.set_max_width(240.0);
        ui.add(Label::new(RichText::new(name).strong()).truncate());
        object.notes.name = Some(name.into());
        if ui.button("Open in a tab").clicked() {
            self.perform(Command::Open(Source::of(object.clone())));
        }
        if ui.button("Stamp").clicked() {
            self.perform(Command::Stamp(Source::of(object.clone())));
        }
        if ui.button("Copy").clicked() {
            self.perform(Command::CopyDocument(Box::new(object)));
        }
        if ui.button("Copy the apgcode").on_hover_text(apgcode).clicked() {
            ui.copy_text(apgcode.into());
            self.workspace.notices.show("copied the apgcode");
        }
    }
}
