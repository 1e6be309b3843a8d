//! The palette of states to draw with.

use super::widgets::TOOL_SIZE;
use super::{Interface, style};
use crate::render::palette::contrast;
use crate::rule::look::Look;
use egui::{
    Align2, Button, Color32, ColorImage, FontId, Rect, Response, ScrollArea, TextureHandle, TextureOptions, Ui, pos2,
    vec2,
};
use std::sync::Arc;

const SWATCH: f32 = 22.0;

/// A rule's icons, one below another.
pub(super) struct IconSheet {
    look: Arc<Look>,
    /// The icons are split over several textures, because a texture's height is limited.
    textures: Vec<TextureHandle>,
}

const ICONS_A_TEXTURE: usize = 32;

impl IconSheet {
    fn new(ui: &Ui, look: &Arc<Look>) -> Self {
        let mut textures = Vec::new();
        if let Some(icons) = look.icons.get() {
            for part in icons.pixels.chunks(ICONS_A_TEXTURE * icons.side * icons.side) {
                let image =
                    ColorImage::from_rgba_premultiplied([icons.side, part.len() / icons.side], part.as_flattened());
                textures.push(ui.ctx().load_texture("icons", image, TextureOptions::LINEAR));
            }
        }
        Self { look: look.clone(), textures }
    }
}

impl Interface {
    fn paint_state(&mut self, ui: &Ui, state: u8, rect: Rect) {
        let tab = self.workspace.tab();
        let index = usize::from(state);
        let palette = tab.palette();
        let look = tab.frame.rule.look();
        self.icons.take_if(|sheet| !Arc::ptr_eq(&sheet.look, look));
        let sheet = self.icons.get_or_insert_with(|| IconSheet::new(ui, look));
        if let Some(texture) = sheet.textures.get(index / ICONS_A_TEXTURE) {
            let share = texture.aspect_ratio();
            let part = Rect::from_min_size(pos2(0.0, (index % ICONS_A_TEXTURE) as f32 * share), vec2(1.0, share));
            ui.painter().rect_filled(rect, 4.0, style::colour(palette.background()));
            ui.painter().image(texture.id(), rect.shrink(1.0), part, Color32::WHITE);
        } else {
            let fill = palette.states[index];
            let ink = if contrast(fill, [0; 3]) > 5.0 { Color32::BLACK } else { Color32::WHITE };
            ui.painter().rect_filled(rect, 4.0, style::colour(fill));
            ui.painter().text(rect.center(), Align2::CENTER_CENTER, state, FontId::proportional(11.0), ink);
        }
    }

    /// Shows a button with the state that the brush draws.
    pub(super) fn state_button(&mut self, ui: &mut Ui) -> Response {
        let state = self.workspace.pen().brush.state;
        let label = self.workspace.tab().frame.rule.look().label(state);
        let button = ui.add_sized(TOOL_SIZE, Button::new("").frame_when_inactive(false));
        self.paint_state(ui, state, Rect::from_center_size(button.rect.center(), vec2(SWATCH, SWATCH)));
        button.accessible_name("State to draw").on_hover_text(format!("State to draw: {label}"))
    }

    pub(super) fn show_states(&mut self, ui: &mut Ui) {
        let look = self.workspace.tab().frame.rule.look().clone();
        let drawn = self.workspace.pen().brush.state;
        ui.set_width(280.0);
        ui.spacing_mut().item_spacing.y = 2.0;
        let height = SWATCH + 4.0;
        ScrollArea::vertical().max_height(360.0).show_rows(ui, height, look.states() - 1, |ui, rows| {
            for state in rows.map(|row| row as u8 + 1) {
                let row = ui.add_sized([ui.available_width(), height], Button::selectable(state == drawn, ""));
                let swatch = Rect::from_min_size(row.rect.min + vec2(2.0, 2.0), vec2(SWATCH, SWATCH));
                self.paint_state(ui, state, swatch);
                let ink = if state == drawn { ui.visuals().selection.stroke.color } else { ui.visuals().text_color() };
                let place = swatch.right_center() + vec2(8.0, 0.0);
                ui.painter_at(row.rect).text(
                    place,
                    Align2::LEFT_CENTER,
                    look.label(state),
                    FontId::proportional(14.0),
                    ink,
                );
                if row.accessible_name(format!("State {state}")).clicked() {
                    self.with_toolbox(|toolbox| toolbox.drawn_state = state);
                    ui.close();
                }
            }
        });
    }
}
