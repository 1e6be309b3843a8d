//! The canvas as a widget: it tells the editor its size, and passes what the editor wants drawn to the renderer.

use super::Interface;
use crate::editing::tools::Tool;
use crate::editor::{Tab, TabId};
use crate::render::canvas::CanvasRenderer;
use crate::render::scene::Scene;
use crate::text;
use egui::{Align2, CursorIcon, FontId, Painter, Rect, Sense, StrokeKind, Ui, WidgetInfo, accesskit::Role, vec2};
use egui_wgpu::{Callback, CallbackResources, CallbackTrait, ScreenDescriptor};

/// The gap between two tabs that are side by side, in points.
const GAP: f32 = 4.0;

/// Draws a scene with one of the two [`CanvasRenderer`]s that the window keeps among egui's callback resources.
struct CanvasCallback {
    scene: Scene,
    /// 0 for a single canvas or the left one, and 1 for the right one.
    side: usize,
}

impl CallbackTrait for CanvasCallback {
    fn prepare(
        &self,
        _: &wgpu::Device,
        _: &wgpu::Queue,
        _: &ScreenDescriptor,
        encoder: &mut wgpu::CommandEncoder,
        resources: &mut CallbackResources,
    ) -> Vec<wgpu::CommandBuffer> {
        if let Some(renderers) = resources.get_mut::<[CanvasRenderer; 2]>() {
            renderers[self.side].prepare(&self.scene, encoder);
        }
        Vec::new()
    }

    fn paint(
        &self,
        info: egui::PaintCallbackInfo,
        pass: &mut wgpu::RenderPass<'static>,
        resources: &CallbackResources,
    ) {
        if let Some(renderers) = resources.get::<[CanvasRenderer; 2]>() {
            renderers[self.side].paint(pass, info.screen_size_px);
        }
    }
}

impl Interface {
    pub(super) fn show_canvases(&mut self, ui: &mut Ui) {
        let (room, _) = ui.allocate_exact_size(ui.available_size().max(egui::Vec2::splat(1.0)), Sense::hover());
        let (left, right) = room.split_left_right_at_fraction(0.5);
        let halves = [
            left.with_max_x((left.right() - GAP / 2.0).max(left.left())),
            right.with_min_x((right.left() + GAP / 2.0).min(right.right())),
        ];
        self.canvases = match self.workspace.shown()[..] {
            [first, second] => vec![(first, halves[0]), (second, halves[1])],
            _ => vec![(self.workspace.tab().id, room)],
        };
        if self.canvases.len() > 1 {
            ui.painter().rect_filled(room, 0.0, ui.visuals().panel_fill);
        }
        for (side, (id, rect)) in self.canvases.clone().into_iter().enumerate() {
            self.show_canvas(ui, side, id, rect);
        }
        let Some(tab) = Some(self.workspace.tab()).filter(|tab| tab.view.pointer.is_some()) else { return };
        let is_on_selection = tab
            .view
            .shown_selection()
            .zip(tab.view.pointed_cell())
            .is_some_and(|(selection, cell)| selection.contains(&cell));
        ui.ctx().set_cursor_icon(match self.workspace.toolbox().tool {
            _ if tab.view.ghost.is_some() => CursorIcon::Copy,
            Tool::Pan if tab.view.is_dragging() => CursorIcon::Grabbing,
            Tool::Pan => CursorIcon::Grab,
            Tool::Select | Tool::Lasso if is_on_selection => CursorIcon::Move,
            _ => CursorIcon::Crosshair,
        });
    }

    fn show_canvas(&mut self, ui: &mut Ui, side: usize, id: TabId, rect: Rect) {
        let response =
            ui.interact(rect, egui::Id::unique(["canvas", "second canvas"][side]), Sense::CLICK | Sense::DRAG);
        response.widget_info(|| WidgetInfo::labeled(Role::Canvas, true, "Canvas"));
        let [left, top, right, bottom] = [rect.left(), rect.top(), rect.right(), rect.bottom()]
            .map(|points| f64::from((points * ui.pixels_per_point()).round()));
        let size = [(right - left).max(1.0), (bottom - top).max(1.0)];
        if self.workspace.resize_and_move_camera(id, size, ui.input(|input| input.stable_dt).min(0.1).into()) {
            ui.ctx().request_repaint();
        }
        let (Some(scene), Some(tab)) = (self.workspace.scene(id, [left, top]), self.workspace.find(id)) else { return };
        let painter = ui.painter_at(rect);
        painter.add(Callback::new_paint_callback(rect, CanvasCallback { scene, side }));
        super::annotations::draw(&self.workspace, tab, &painter, [left, top]);
        if self.needs_empty_hint(tab) {
            show_empty_hint(&painter, tab);
        }
        if self.canvases.len() > 1 {
            label(&painter, tab, id == self.workspace.tab().id);
        }
    }

    /// Returns whether a tab is empty, and the user has not begun to put anything in it.
    fn needs_empty_hint(&self, tab: &Tab) -> bool {
        let is_empty = tab.frame.picture.is_some() && tab.frame.survey.bounds.is_none();
        let has_ghost_or_selection = tab.view.ghost.is_some() || tab.view.selection.is_some();
        let is_in_use = tab.view.is_dragging() || has_ghost_or_selection || self.workspace.script().is_some();
        let can_paint = self.workspace.toolbox().tool.draws();
        is_empty && can_paint && !is_in_use && !self.is_overlay_hidden && self.workspace.tour().is_none()
    }
}

/// Says what to do with an empty canvas. The text is not a widget, so a stroke can begin on top of it.
fn show_empty_hint(painter: &Painter, tab: &Tab) {
    let middle = painter.clip_rect().center();
    let ink = |strength| super::style::colour(tab.palette().ink(strength));
    let has_been_run = tab.age() > 0.0;
    let title = if has_been_run { "No cell is alive. Drag here to paint some" } else { "Drag here to paint cells" };
    painter.text(middle, Align2::CENTER_BOTTOM, title, FontId::proportional(21.0), ink(0.9));
    let more = if has_been_run {
        "Crowded cells die, so try a thin brush or the spray can."
    } else {
        "Or click New soup, or pick a pattern from the Library."
    };
    painter.text(middle + vec2(0.0, 8.0), Align2::CENTER_TOP, more, FontId::proportional(15.0), ink(0.7));
}

/// Says which tab a side shows, and outlines the active one.
fn label(painter: &Painter, tab: &Tab, is_active: bool) {
    let rect = painter.clip_rect();
    let visuals = painter.ctx().global_style().visuals.clone();
    let name: String = tab.file.name().chars().take(24).collect();
    let words = format!("{name}   {}", text::grouped(&tab.frame.generation));
    let (fill, ink) = match is_active {
        true => (visuals.selection.bg_fill, visuals.selection.stroke.color),
        false => (visuals.window_fill, visuals.text_color()),
    };
    let galley = painter.layout_no_wrap(words, FontId::proportional(13.0), ink);
    let margin = vec2(8.0, 4.0);
    let plate = Align2::LEFT_TOP.anchor_size(rect.left_top() + vec2(6.0, 6.0), galley.size() + 2.0 * margin);
    painter.rect_filled(plate, 5.0, fill);
    painter.galley(plate.min + margin, galley, ink);
    if is_active {
        painter.rect_stroke(rect, 0.0, (2.0, fill), StrokeKind::Inside);
    }
}
