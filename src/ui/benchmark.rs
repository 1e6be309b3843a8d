//! The benchmark panel.

use super::Interface;
use super::analysis::compact;
use super::widgets::{note, text_button};
use crate::benchmark::{COLUMNS, Measurement};
use crate::editor::command::Command;
use egui::{Align, Color32, Grid, Label, Layout, ProgressBar, RichText, ScrollArea, Ui, vec2};
use egui_plot::{Corner, Legend, Line, Plot, Points};
use lucide_icons::Icon;

fn plot(ui: &mut Ui, measurements: &[Measurement]) {
    let colours =
        [("gpu", Color32::from_rgb(0xe6, 0x9f, 0)), ("cpu", super::style::MARKER), ("reference", Color32::GRAY)];
    let plot = Plot::new("benchmark")
        .height(170.0)
        .grid_color(ui.visuals().window_stroke.color)
        .legend(Legend::default().position(Corner::RightBottom))
        .show_x(false)
        .show_y(false);
    // Both axes are logarithmic.
    plot.allow_drag(false)
        .allow_zoom(false)
        .allow_scroll(false)
        .include_x(7.6)
        .include_x(14.4)
        .include_y(7.0)
        .include_y(11.0)
        .x_grid_spacer(egui_plot::uniform_grid_spacer(|_| [2.0; 3]))
        .y_grid_spacer(egui_plot::uniform_grid_spacer(|_| [1.0; 3]))
        .x_axis_formatter(|mark, _| format!("{}²", mark.value.exp2()))
        .y_axis_formatter(|mark, _| format!("{}/s", compact(10_f64.powf(mark.value))))
        .show(ui, |plot| {
            for (engine, colour) in colours {
                let own = measurements.iter().filter(|measurement| measurement.engine == engine);
                let points: Vec<[f64; 2]> = own
                    .map(|measurement| [f64::from(measurement.width).log2(), measurement.cells_per_second.log10()])
                    .collect();
                plot.line(Line::new(engine, points.clone()).color(colour).width(2.0));
                plot.points(Points::new(engine, points).color(colour).radius(3.5));
            }
        })
        .response
        .accessible_name("Cell updates a second, by grid size");
}

/// The five columns of figures end at their right edge.
fn show_row(ui: &mut Ui, cells: [RichText; COLUMNS.len()]) {
    for (cell, width) in cells.into_iter().zip([Some(92.0), None, Some(96.0), Some(96.0), Some(48.0), Some(64.0), None])
    {
        let label = Label::new(cell).extend();
        match width {
            Some(width) => {
                ui.allocate_ui_with_layout(vec2(width, 16.0), Layout::right_to_left(Align::Center), |ui| {
                    ui.set_min_width(width);
                    ui.add(label)
                })
                .inner
            }
            None => ui.add(label),
        };
    }
    ui.end_row();
}

impl Interface {
    pub(super) fn show_benchmark(&mut self, ui: &mut Ui) {
        let report = self.workspace.report();
        let measurements = &report.measurements;
        note(
            ui,
            "Cell updates a second for Life, from a 50% soup on a torus. Every GPU kernel is then checked and timed for the report. It takes up to five minutes, and leaves your pattern alone.",
        );
        plot(ui, measurements);
        ScrollArea::both().max_height(210.0).show(ui, |ui| {
            ui.spacing_mut().interact_size.y = 16.0;
            Grid::new("measurements").striped(true).spacing([14.0, 4.0]).show(ui, |ui| {
                show_row(ui, COLUMNS.map(|column| RichText::new(column).weak()));
                for measurement in measurements {
                    show_row(ui, measurement.row().map(RichText::new));
                }
            });
        });
        // The report has them all.
        let remarks = report.kernel_summary().into_iter().chain(report.warnings()).chain(report.skipped.clone());
        remarks.take(3).for_each(|remark| note(ui, crate::text::capitalised(&remark)));
        ui.horizontal(|ui| {
            if self.workspace.can(&Command::Benchmark) {
                if text_button(ui, Icon::Play, "Start").clicked() {
                    self.perform(Command::Benchmark);
                }
            } else {
                if text_button(ui, Icon::Square, "Cancel").clicked() {
                    self.perform(Command::CancelWork);
                }
                ui.add(
                    ProgressBar::new(self.workspace.activity().map_or(0.0, |activity| activity.fraction))
                        .desired_width(200.0)
                        .desired_height(8.0),
                );
            }
            if !measurements.is_empty() && text_button(ui, Icon::Copy, "Copy the report").clicked() {
                ui.ctx().copy_text(report.markdown());
            }
        });
    }
}
