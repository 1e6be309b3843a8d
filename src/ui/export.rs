//! The dialog for exporting a picture.

use super::Interface;
use super::widgets::{choices, field};
use crate::editor::command::Command;
use crate::editor::file_dialog::{Extent, PictureRequest, Purpose};
use crate::render::export::CellSize;
use crate::text;
use egui::{DragValue, TextEdit, Ui};

#[derive(Default)]
pub(super) struct ExportForm {
    picture: PictureRequest,
    cell_size: String,
}

fn show_animation(ui: &mut Ui, picture: &mut PictureRequest) {
    field(ui, "Speed", |ui| {
        ui.add(DragValue::new(&mut picture.rate).range(1..=50).suffix(" frames a second"))
            .accessible_name("Frames a second")
    });
    field(ui, "Every", |ui| {
        let unit = if picture.every == 1 { " generation" } else { " generations" };
        ui.add(DragValue::new(&mut picture.every).range(1..=1_u64 << 53).suffix(unit))
            .accessible_name("Generations a frame")
    });
    field(ui, "Frames", |ui| {
        ui.checkbox(&mut picture.finds_period, "One period").on_hover_text("So that the loop does not jump");
        if picture.finds_period {
            ui.weak("or if it has none,");
        }
        ui.add(DragValue::new(&mut picture.frames).range(1..=100_000)).accessible_name("Number of frames")
    });
}

impl Interface {
    pub(super) fn show_export(&mut self, ui: &mut Ui) {
        let ExportForm { picture, cell_size } = &mut self.forms.export;
        field(ui, "Kind", |ui| {
            ui.selectable_value(&mut picture.is_animated, false, "PNG picture");
            ui.selectable_value(&mut picture.is_animated, true, "Looping GIF");
        });
        field(ui, "Of", |ui| {
            ui.selectable_value(&mut picture.extent, Extent::Everything, "Everything");
            ui.selectable_value(&mut picture.extent, Extent::View, "The view");
            ui.add_enabled_ui(self.workspace.tab().view.selection.is_some(), |ui| {
                ui.selectable_value(&mut picture.extent, Extent::Selection, "The selection")
            });
        });
        field(ui, "With", |ui| {
            ui.checkbox(&mut picture.has_grid_lines, "Lines");
            ui.checkbox(&mut picture.has_labels, "Labels");
            ui.checkbox(&mut picture.explains, "Explain's marks");
        });
        field(ui, "Cell size", |ui| {
            ui.add(TextEdit::singleline(cell_size).hint_text("automatic").desired_width(90.0).margin(4.0))
                .accessible_name("Cell size");
            ui.weak("pixels");
        });
        let size = Some(cell_size.trim()).filter(|typed| !typed.is_empty()).map(str::parse::<CellSize>).transpose();
        if let Err(cause) = &size {
            ui.colored_label(ui.visuals().error_fg_color, text::capitalised(cause));
        }
        if picture.is_animated {
            show_animation(ui, picture);
        }
        if let (Some(()), Ok(cell_size)) =
            (ui.add_enabled_ui(size.is_ok(), |ui| choices(ui, &[("Export…", ())])).inner, size)
        {
            let request = PictureRequest { cell_size, ..picture.clone() };
            self.perform(Command::Choose(Purpose::Picture(request)));
            ui.close();
        }
    }
}
