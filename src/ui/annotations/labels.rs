//! The labels of a pattern.

use super::annotator::Annotator;
use crate::editor::Tab;
use crate::format::viewer::{Align, Label};
use crate::ui::style;
use egui::epaint::TextShape;
use egui::text::LayoutJob;
use egui::{Color32, FontId, emath::Rot2, vec2};

/// Returns a label's middle in pixels of the canvas, its height in points and its opacity, unless it is hidden.
fn placed(label: &Label, tab: &Tab, display_scale: f64) -> Option<([f64; 2], f32, f32)> {
    let camera = &tab.view.camera;
    let (height, alpha) = label.look_at(tab.age(), camera.scale() / display_scale)?;
    let [x, y] = camera.pixel_of(&label.place.cell, label.offset_at(tab.age()));
    let middle = camera.middle();
    let is_near = label.distance.is_none_or(|cells| (x - middle[0]).hypot(y - middle[1]) <= cells * camera.scale());
    is_near.then_some(([x, y], height, alpha))
}

/// Returns the number of the label at or near a pixel of the canvas.
pub(in crate::ui) fn label_at(tab: &Tab, pixel: [f64; 2], display_scale: f64) -> Option<usize> {
    tab.staging.labels.iter().position(|label| {
        placed(label, tab, display_scale).is_some_and(|([x, y], height, _)| {
            let columns = label.text.lines().map(|line| line.chars().count()).max().unwrap_or(0);
            let reach = [0.25 * columns as f64 + 0.3, 0.6 * label.text.lines().count() as f64];
            let [across, down] = reach.map(|heights| heights * f64::from(height) * display_scale);
            (x - pixel[0]).abs() <= across && (y - pixel[1]).abs() <= down
        })
    })
}

impl Annotator<'_> {
    pub(super) fn labels(&self) {
        for label in &self.tab.staging.labels {
            let Some((pixel, height, alpha)) = placed(label, self.tab, self.workspace.host.display_scale) else {
                continue;
            };
            let middle = self.position(pixel);
            if !self.painter.clip_rect().expand(600.0).contains(middle) {
                continue;
            }
            // Each size of text costs room in the font atlas.
            let font = FontId::proportional(((height.log2() * 8.0).round() / 8.0).exp2());
            let mut job = LayoutJob::simple(label.text.clone(), font, Color32::PLACEHOLDER, f32::INFINITY);
            job.halign = match label.align {
                Align::Left => egui::Align::Min,
                Align::Centre => egui::Align::Center,
                Align::Right => egui::Align::Max,
            };
            let galley = self.painter.layout_job(job);
            let angle = (label.angle as f32).to_radians();
            let corner = middle - Rot2::from_angle(angle) * vec2(0.0, galley.size().y / 2.0);
            let turned = |offset: egui::Pos2| corner + Rot2::from_angle(angle) * offset.to_vec2();
            if label.has_shadow {
                let plate = galley.rect.expand2(vec2(0.25, 0.1) * height);
                let corners =
                    [plate.left_top(), plate.right_top(), plate.right_bottom(), plate.left_bottom()].map(turned);
                let ground = style::colour(self.tab.palette().background()).gamma_multiply(0.8 * alpha);
                self.painter.add(egui::Shape::convex_polygon(corners.into(), ground, egui::Stroke::NONE));
            }
            let ink = style::colour(label.colour.unwrap_or(self.tab.palette().ink(1.0))).gamma_multiply(alpha);
            self.painter.add(TextShape::new(corner, galley, ink).with_angle(angle));
        }
    }
}
