//! The whole pattern in a corner of the canvas, with the view marked on it.

use super::style::{self, MARKER};
use super::{Interface, widgets};
use crate::editor::command::Command;
use crate::pattern::raster::Raster;
use crate::render::palette::Palette;
use crate::{BigInt, Point};
use egui::{Rect, Sense, StrokeKind, TextureHandle, Ui, Vec2, vec2};
use num_traits::ToPrimitive;
use std::sync::Arc;

const SIDE: f32 = 140.0;

/// The minimap's texture, with the raster and the palette that it was made from.
pub(super) struct MinimapTexture(Arc<Raster>, Arc<Palette>, TextureHandle);

impl Interface {
    pub(super) fn show_minimap(&mut self, ui: &mut Ui) {
        // The room is taken even before there is a picture, because egui places the minimap by its last size.
        let (frame, response) = ui.allocate_exact_size(Vec2::splat(SIDE), Sense::click_and_drag());
        response.widget_info(|| egui::WidgetInfo::labeled(egui::accesskit::Role::Button, true, "Overview"));
        let tab = self.workspace.tab();
        let palette = tab.palette();
        let Some(raster) = tab.frame.overview.clone() else { return };
        self.minimap.take_if(|MinimapTexture(shown, colours, _)| {
            !Arc::ptr_eq(shown, &raster) || !Arc::ptr_eq(colours, palette)
        });
        let sheet = || MinimapTexture(raster.clone(), palette.clone(), widgets::texture(ui, &raster, palette));
        let view = &raster.view;
        let MinimapTexture(.., texture) = self.minimap.get_or_insert_with(sheet);
        let texels = vec2(view.width as f32, view.height as f32);
        let texel = (SIDE - 8.0) / texels.max_elem();
        let picture = Rect::from_center_size(frame.center(), texel * texels);
        let painter = ui.painter_at(frame);
        painter.rect(
            frame,
            6.0,
            style::colour(palette.background()),
            (1.0, style::colour(palette.ink(0.35))),
            StrokeKind::Inside,
        );
        egui::Image::new(&*texture).paint_at(ui, picture);
        let position = |cell: &Point| {
            let Point { x, y } = cell - &view.origin;
            let [x, y] =
                [x, y].map(|cells| ((cells << 8_u8) >> view.shift).to_f32().unwrap_or(0.0).clamp(-1e7, 1e7) / 256.0);
            frame.shrink(3.0).clamp(picture.min + texel * vec2(x, y))
        };
        let visible = tab.view.camera.visible(0.0);
        let marked = Rect::from_two_pos(position(&visible.min), position(&visible.end)).expand(1.5);
        painter.rect_stroke(marked, 1.0, (1.5, MARKER), StrokeKind::Middle);
        if let Some(pointer) = response.interact_pointer_pos() {
            let place = (frame.clamp(pointer) - picture.min) / texel;
            let [x, y] = [place.x, place.y].map(|texels| (BigInt::from((texels * 256.0) as i64) << view.shift) >> 8_u8);
            self.perform(Command::GoToCell(&view.origin + &Point::new(x, y)));
        }
    }
}
