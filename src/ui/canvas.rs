//! The canvas as a widget: it sizes the camera, and hands the scene to the renderer.

use super::Interface;
use crate::editor::tools::Tool;
use crate::render::canvas::{CanvasRenderer, Scene};
use egui::{CursorIcon, Sense, Ui, WidgetInfo, accesskit::Role};
use egui_wgpu::{Callback, CallbackResources, CallbackTrait, ScreenDescriptor};

/// Draws with the [`CanvasRenderer`] that the window keeps among egui's callback resources.
struct Paint(Scene);

impl CallbackTrait for Paint {
    fn prepare(
        &self,
        _: &wgpu::Device,
        _: &wgpu::Queue,
        _: &ScreenDescriptor,
        _: &mut wgpu::CommandEncoder,
        resources: &mut CallbackResources,
    ) -> Vec<wgpu::CommandBuffer> {
        if let Some(renderer) = resources.get_mut::<CanvasRenderer>() {
            renderer.prepare(&self.0);
        }
        Vec::new()
    }

    fn paint(
        &self,
        info: egui::PaintCallbackInfo,
        pass: &mut wgpu::RenderPass<'static>,
        resources: &CallbackResources,
    ) {
        if let Some(renderer) = resources.get::<CanvasRenderer>() {
            renderer.paint(pass, info.screen_size_px);
        }
    }
}

impl Interface {
    pub(super) fn show_canvas(&mut self, ui: &mut Ui) {
        let (rect, response) =
            ui.allocate_exact_size(ui.available_size().max(egui::Vec2::splat(1.0)), Sense::CLICK | Sense::DRAG);
        let (editor, scale) = (&mut self.editor, ui.pixels_per_point());
        response.widget_info(|| WidgetInfo::labeled(Role::Canvas, true, "Canvas"));
        let [left, top, right, bottom] =
            [rect.left(), rect.top(), rect.right(), rect.bottom()].map(|points| f64::from((points * scale).round()));
        (self.canvas, editor.camera.size) = (rect, [(right - left).max(1.0), (bottom - top).max(1.0)]);
        if editor.move_camera(ui.input(|input| input.stable_dt).min(0.1).into()) {
            ui.ctx().request_repaint();
        }
        ui.painter().add(Callback::new_paint_callback(rect, Paint(editor.scene([left, top]))));
        if let Some(cell) = editor.pointed_cell() {
            ui.ctx().set_cursor_icon(match editor.tool {
                _ if editor.ghost.is_some() => CursorIcon::Copy,
                Tool::Pan if editor.is_dragging() => CursorIcon::Grabbing,
                Tool::Pan => CursorIcon::Grab,
                Tool::Select if editor.shown_selection().is_some_and(|selection| selection.contains(&cell)) => {
                    CursorIcon::Move
                }
                _ => CursorIcon::Crosshair,
            });
        }
        super::annotations::draw(&self.editor, &ui.painter_at(rect), [left, top]);
    }
}
