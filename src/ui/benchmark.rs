//! The benchmark dialog: the running grid, the headline, GPU against CPU, and the choice of size.

use super::Interface;
use super::engine_card::engine_name;
use super::grid::{short_side, square_in_words};
use super::style::{MARKER, ROTOR};
use super::widgets::{self, field, glyph, note, text_button};
use crate::benchmark::{BenchmarkRequest, GridPictures, Measurement, QUICK_SIDE, Report};
use crate::editor::command::Command;
use crate::render::palette::Palette;
use crate::{EngineKind, text};
use egui::{Button, Label, ProgressBar, Rect, RichText, Sense, TextureHandle, Ui, Vec2, vec2};
use lucide_icons::Icon;
use std::sync::Arc;

const SIDES: [u32; 5] = [256, 1024, 4096, 16_384, 65_536];

#[derive(Default)]
pub(super) struct BenchmarkForm {
    /// The side that the user has chosen.
    side: Option<u32>,
    checks_kernels: bool,
    /// The pictures that were last shown, and their textures: the whole grid, and then the close-up.
    textures: Option<(Arc<GridPictures>, [TextureHandle; 2])>,
}

fn engine_of(measurement: &Measurement) -> Option<EngineKind> {
    EngineKind::ALL.into_iter().find(|kind| kind.to_string() == measurement.engine)
}

/// Without a graphics card, a figure for the GPU engine must not look like one for a GPU.
fn measured_name(engine: EngineKind, has_graphics_card: bool) -> &'static str {
    if engine == EngineKind::Gpu && !has_graphics_card { "Emulated GPU" } else { engine_name(engine) }
}

/// Shows one bar for each engine, as long as its speed.
fn show_bars(ui: &mut Ui, measurements: &[Measurement], has_graphics_card: bool) {
    let fastest = measurements.iter().map(|measurement| measurement.cells_per_second).fold(0.0, f64::max);
    for measurement in measurements {
        let engine = engine_of(measurement);
        ui.horizontal(|ui| {
            let name = engine.map_or("", |engine| measured_name(engine, has_graphics_card));
            ui.add_sized([100.0, 22.0], Label::new(RichText::new(name).strong()));
            let (room, _) = ui.allocate_exact_size(vec2(ui.available_width() - 200.0, 16.0), Sense::hover());
            let length = room.width() * (measurement.cells_per_second / fastest) as f32;
            ui.painter().rect_filled(room, 4.0, ui.visuals().extreme_bg_color);
            let colour = if engine == Some(EngineKind::Gpu) { ROTOR } else { MARKER };
            ui.painter().rect_filled(room.with_max_x(room.left() + length.max(4.0)), 4.0, colour);
            let rates = format!(
                "{}, {} gen/s",
                text::in_words(measurement.cells_per_second),
                text::in_words(measurement.generations_per_second)
            );
            ui.add(Label::new(rates).truncate()).on_hover_text(&measurement.device);
        });
    }
}

/// Returns a sentence that compares the GPU with the CPU, if both were measured.
fn comparison(measurements: &[Measurement], has_graphics_card: bool) -> Option<String> {
    let measured = |kind| measurements.iter().find(|measurement| engine_of(measurement) == Some(kind));
    let gpu = measured(EngineKind::Gpu)?;
    let cpu = measured(EngineKind::Cpu)?;
    let ratio = gpu.cells_per_second / cpu.cells_per_second;
    let gpu_name = if has_graphics_card { "GPU" } else { "emulated GPU" };
    let (faster, slower, ratio) = if ratio >= 1.0 { (gpu_name, "CPU", ratio) } else { ("CPU", gpu_name, 1.0 / ratio) };
    Some(format!("The {faster} is {ratio:.1} times as fast as the {slower}. Both gave the same cells."))
}

fn show_verdict(ui: &mut Ui, report: &Report, has_graphics_card: bool) {
    let mut sentences: Vec<String> = Vec::new();
    if !has_graphics_card && report.measurements.iter().any(|one| engine_of(one) == Some(EngineKind::Gpu)) {
        sentences.push("No graphics card was found, so software on the processor emulated one.".into());
    }
    sentences.extend(comparison(&report.measurements, has_graphics_card));
    sentences.extend(report.kernel_summary());
    sentences.extend(report.skipped.iter().take(2).map(|why| format!("{}.", text::capitalised(why))));
    if !sentences.is_empty() {
        note(ui, sentences.join(" "));
    }
    // The copied report has all the warnings.
    for warning in report.warnings().iter().take(2) {
        let colour =
            if report.faults.is_empty() { ui.visuals().weak_text_color() } else { ui.visuals().error_fg_color };
        ui.add(Label::new(RichText::new(format!("{}.", text::capitalised(warning))).small().color(colour)).wrap());
    }
}

impl Interface {
    /// Opening the dialog starts the benchmark, unless there is a result to show.
    pub(super) fn open_benchmark(&mut self) {
        if !self.workspace.report().is_complete {
            self.start_benchmark();
        }
    }

    pub(super) fn close_benchmark(&mut self) {
        self.perform(Command::StopBenchmark);
        self.forms.benchmark.textures = None;
    }

    fn benchmark_side(&self) -> u32 {
        self.forms.benchmark.side.unwrap_or(QUICK_SIDE).min(self.workspace.largest_benchmark_side())
    }

    fn start_benchmark(&mut self) {
        let request =
            BenchmarkRequest { side: self.benchmark_side(), checks_kernels: self.forms.benchmark.checks_kernels };
        self.perform(Command::Benchmark(request));
    }

    pub(super) fn show_benchmark(&mut self, ui: &mut Ui) {
        let report = self.workspace.report();
        let progress = self.workspace.benchmark_progress();
        self.show_running_grid(ui, report.pictures.as_ref());
        let headline = match (progress, report.best(), &report.pictures) {
            (Some(_), _, None) => "Filling the grid…".to_owned(),
            (Some(_), _, Some(pictures)) => match pictures.engine {
                Some(engine) => format!("Measuring the {} engine…", engine_name(engine)),
                None => "Preparing the engines…".to_owned(),
            },
            (None, Some(best), _) if report.is_complete => text::capitalised(&best.headline()),
            (None, ..) => "The benchmark did not finish".into(),
        };
        ui.add(Label::new(RichText::new(headline).size(21.0).strong()).wrap());
        if let Some(share) = progress {
            ui.add(ProgressBar::new(share).desired_height(6.0));
            // The button comes before the results, so that it stays in its place as they arrive.
            if text_button(ui, Icon::Square, "Stop").clicked() {
                self.perform(Command::StopBenchmark);
            }
        }
        show_bars(ui, &report.measurements, self.workspace.host.has_graphics_card);
        show_verdict(ui, &report, self.workspace.host.has_graphics_card);
        ui.separator();
        let has_choice_changed = self.show_benchmark_choices(ui);
        if progress.is_some() {
            if has_choice_changed {
                self.perform(Command::StopBenchmark);
                self.start_benchmark();
            }
            return;
        }
        ui.horizontal(|ui| {
            let again = Button::new((glyph(Icon::Play).size(14.0), "Run again")).selected(true);
            if ui.add(again).accessible_name("Run again").clicked() {
                self.start_benchmark();
            }
            if !report.measurements.is_empty() && text_button(ui, Icon::Copy, "Copy the report").clicked() {
                ui.ctx().copy_text(report.markdown());
            }
        });
    }

    /// Returns whether the user has changed a choice.
    fn show_benchmark_choices(&mut self, ui: &mut Ui) -> bool {
        let chosen = self.benchmark_side();
        field(ui, "Grid size", |ui| {
            for side in SIDES.into_iter().filter(|&side| side <= self.workspace.largest_benchmark_side()) {
                let button = ui.add(Button::new(short_side(side)).selected(side == chosen));
                let name = format!("Benchmark {}", short_side(side));
                if button.accessible_name(name).on_hover_text(square_in_words(side)).clicked() {
                    self.forms.benchmark.side = Some(side);
                }
            }
        });
        let checkbox = ui.checkbox(
            &mut self.forms.benchmark.checks_kernels,
            "Also check every GPU kernel, which takes up to five minutes",
        );
        checkbox.changed() || self.benchmark_side() != chosen
    }

    /// Shows the whole grid and a close-up side by side, or their empty frames until there are pictures.
    fn show_running_grid(&mut self, ui: &mut Ui, pictures: Option<&Arc<GridPictures>>) {
        let textures = &mut self.forms.benchmark.textures;
        textures.take_if(|(shown, _)| pictures.is_none_or(|latest| !Arc::ptr_eq(shown, latest)));
        if let Some(pictures) = pictures.filter(|_| textures.is_none()) {
            let palette = Palette::new(self.workspace.theme(), pictures.rule.look());
            let texture = |raster| widgets::shaded_texture(ui, raster, &palette, pictures.rule.topology());
            *textures = Some((pictures.clone(), [texture(&pictures.whole), texture(&pictures.close_up)]));
        }
        let side = (ui.content_rect().height() - 430.0).clamp(64.0, 256.0);
        let grid_side = pictures.map_or(self.benchmark_side(), |pictures| pictures.rule.topology().width);
        ui.horizontal_top(|ui| {
            for index in 0..2 {
                let (rect, _): (Rect, _) = ui.allocate_exact_size(Vec2::splat(side), Sense::hover());
                ui.painter().rect_filled(rect, 6.0, ui.visuals().extreme_bg_color);
                if let Some((_, textures)) = &self.forms.benchmark.textures {
                    egui::Image::new(&textures[index]).corner_radius(6).paint_at(ui, rect);
                }
            }
            ui.vertical(|ui| {
                let size = square_in_words(grid_side);
                note(ui, format!("Life runs from a random start on a grid of {size}."));
                note(ui, "The pictures show the whole grid and a close-up. Your own pattern is left alone.");
            });
        });
    }
}
