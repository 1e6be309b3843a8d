//! The dialog for exporting a picture, with a preview and an estimate of the file's size.

use super::Interface;
use super::widgets::{choices, fault, field, note};
use crate::editor::command::Command;
use crate::editor::export_state::ExportPreview;
use crate::editor::file_dialog::{Extent, PictureRequest, Purpose};
use crate::render::export::CellSize;
use crate::render::preview::Preview;
use crate::text;
use egui::{ColorImage, DragValue, Rect, Sense, TextEdit, TextureHandle, TextureOptions, Ui, vec2};
use std::sync::Arc;

#[derive(Default)]
pub(super) struct ExportForm {
    picture: PictureRequest,
    cell_size: String,
    /// The request for which a preview was last asked.
    previewed: Option<PictureRequest>,
    texture: Option<(Arc<ExportPreview>, TextureHandle)>,
}

fn show_animation(ui: &mut Ui, picture: &mut PictureRequest) {
    field(ui, "Speed", |ui| {
        ui.add(DragValue::new(&mut picture.rate).range(1..=50).suffix(" frames a second"))
            .accessible_name("Frames a second");
        let unit = if picture.every == 1 { " generation a frame" } else { " generations a frame" };
        ui.add(DragValue::new(&mut picture.every).range(1..=1_u64 << 53).suffix(unit))
            .accessible_name("Generations a frame")
    });
    field(ui, "Frames", |ui| {
        ui.checkbox(&mut picture.finds_period, "One period")
            .on_hover_text("Export exactly one period, so that the GIF loops smoothly");
        if picture.finds_period {
            ui.weak("If it does not repeat:");
        }
        ui.add(DragValue::new(&mut picture.frames).range(1..=100_000)).accessible_name("Number of frames")
    });
}

fn summary(preview: &Preview) -> String {
    let [width, height] = preview.size.map(text::grouped);
    let frames = if preview.frames > 1 { format!(", {} frames", text::grouped(preview.frames)) } else { String::new() };
    let part = if preview.is_whole { "" } else { " The preview shows its middle." };
    format!("{width} × {height} pixels{frames}, about {}.{part}", text::bytes(preview.estimated_bytes))
}

impl Interface {
    pub(super) fn show_export(&mut self, ui: &mut Ui) {
        self.show_export_preview(ui);
        let ExportForm { picture, cell_size, .. } = &mut self.forms.export;
        field(ui, "Kind", |ui| {
            ui.selectable_value(&mut picture.is_animated, false, "PNG picture");
            ui.selectable_value(&mut picture.is_animated, true, "Looping GIF");
        });
        let has_selection = self.workspace.tab().view.selection.is_some();
        if !has_selection && picture.extent == Extent::Selection {
            picture.extent = Extent::View;
        }
        field(ui, "Area", |ui| {
            ui.selectable_value(&mut picture.extent, Extent::View, "The view");
            ui.selectable_value(&mut picture.extent, Extent::Everything, "Everything");
            ui.add_enabled_ui(has_selection, |ui| {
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
            fault(ui, cause);
        }
        if picture.is_animated {
            show_animation(ui, picture);
        }
        let is_chosen = ui.add_enabled_ui(size.is_ok(), |ui| choices(ui, &[("Export…", ())])).inner.is_some();
        let Ok(cell_size) = size else { return };
        let request = PictureRequest { cell_size, ..picture.clone() };
        if is_chosen {
            self.perform(Command::Choose(Purpose::Picture(request)));
            ui.close();
        } else if self.forms.export.previewed.as_ref() != Some(&request) && !ui.input(|input| input.pointer.any_down())
        {
            self.forms.export.previewed = Some(request.clone());
            self.perform(Command::PreviewExport(Some(request)));
        }
    }

    pub(super) fn close_export(&mut self) {
        self.forms.export.previewed = None;
        self.forms.export.texture = None;
        self.perform(Command::PreviewExport(None));
    }

    fn show_export_preview(&mut self, ui: &mut Ui) {
        let height = (ui.content_rect().height() - 420.0).clamp(40.0, 300.0);
        let (room, _) = ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::hover());
        ui.painter().rect_filled(room, 6.0, ui.visuals().extreme_bg_color);
        let form = &mut self.forms.export;
        let Some(latest) = self.workspace.export_preview() else { return note(ui, "Making a preview…") };
        let preview = match &latest.outcome {
            Ok(preview) => preview,
            Err(cause) => return fault(ui, &cause.to_string()),
        };
        form.texture.take_if(|(shown, _)| !Arc::ptr_eq(shown, latest));
        let (_, texture) = form.texture.get_or_insert_with(|| {
            // The device would skip pixels if it made the picture smaller, so the pixels are averaged here.
            let [width, height] = [preview.image.width(), preview.image.height()].map(|side| side as f32);
            let scale = (room.size() * ui.pixels_per_point() / vec2(width, height)).min_elem().min(1.0);
            let [width, height] = [width, height].map(|side| ((side * scale) as u32).max(1));
            let small = image::imageops::thumbnail(&preview.image, width, height);
            let image = ColorImage::from_rgb([width as usize, height as usize], small.as_raw());
            (latest.clone(), ui.ctx().load_texture("export preview", image, TextureOptions::LINEAR))
        });
        let picture = Rect::from_center_size(room.center(), texture.resolution_vec2() / ui.pixels_per_point());
        egui::Image::new(&*texture).paint_at(ui, picture);
        if form.previewed.as_ref() == Some(&latest.request) {
            note(ui, summary(preview));
        } else {
            note(ui, "Making a preview…");
        }
    }
}
