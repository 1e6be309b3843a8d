//! Shows a [`Thumbnail`] of a rule as a small animation.

use super::widgets;
use crate::editor::thumbnail::Thumbnail;
use crate::render::palette::Palette;
use crate::render::theme::Theme;
use egui::{Rect, TextureHandle, Ui};
use std::time::Duration;

const FRAME_TIME: Duration = Duration::from_millis(80);

pub(super) struct MovingPicture {
    thumbnail: Thumbnail,
    texture: Option<TextureHandle>,
    /// The time of the last step, in seconds on egui's clock.
    stepped_at: f64,
}

impl MovingPicture {
    pub(super) fn new(thumbnail: Thumbnail) -> Self {
        Self { thumbnail, texture: None, stepped_at: 0.0 }
    }

    /// Paints the picture. It advances only while it is in view and `moves` is true.
    pub(super) fn paint(&mut self, ui: &Ui, rect: Rect, theme: Theme, moves: bool) {
        if !ui.is_rect_visible(rect) {
            return;
        }
        let now = ui.input(|input| input.time);
        if self.texture.is_none() || moves && now >= self.stepped_at + FRAME_TIME.as_secs_f64() {
            let rule = self.thumbnail.start.rule.clone();
            // At this size, one colour for each cell's coordinates would hide the shapes.
            let theme = if theme == Theme::Coordinate { Theme::Smooth } else { theme };
            let palette = Palette::new(theme, rule.look());
            self.texture = self
                .thumbnail
                .next_picture()
                .map(|raster| widgets::shaded_texture(ui, &raster, &palette, rule.topology()));
            self.stepped_at = now;
        }
        if moves {
            ui.ctx().request_repaint_after(FRAME_TIME);
        }
        if let Some(texture) = &self.texture {
            egui::Image::new(texture).corner_radius(5).paint_at(ui, rect);
        }
    }
}
