//! The small pieces that the panels share.

use super::commands::{Action, entry_for};
use super::{Interface, style};
use crate::editing::camera::Camera;
use crate::editor::command::Command;
use crate::pattern::{raster::Raster, walk::Quadtree};
use crate::render::palette::Palette;
use crate::render::shading::Shading;
use crate::topology::Topology;
use crate::{BigInt, Pattern, text};
use egui::{
    Align, Button, Color32, Context, Frame, Id, Key, Label, Layout, Modal, Rect, Response, RichText, Sense, TextEdit,
    Ui, Vec2, vec2,
};
use lucide_icons::Icon;

pub(super) const TOOL_SIZE: Vec2 = vec2(32.0, 30.0);

pub(super) fn glyph(icon: Icon) -> RichText {
    RichText::new(icon.unicode()).size(16.0)
}

pub(super) fn icon_button(ui: &mut Ui, icon: Icon, name: &str, is_on: bool) -> Response {
    ui.add(Button::selectable(is_on, glyph(icon)).min_size(TOOL_SIZE)).accessible_name(name)
}

pub(super) fn text_button(ui: &mut Ui, icon: Icon, label: &str) -> Response {
    ui.add(Button::new((glyph(icon).size(14.0), label))).accessible_name(label)
}

pub(super) fn section(ui: &mut Ui, title: &str) {
    ui.add_space(10.0);
    ui.label(RichText::new(title.to_uppercase()).small().weak().extra_letter_spacing(1.0));
}

pub(super) fn note(ui: &mut Ui, text: impl Into<String>) {
    ui.add(Label::new(RichText::new(text).small().weak()).wrap());
}

/// Says what is wrong with something that was typed.
pub(super) fn fault(ui: &mut Ui, cause: &str) {
    ui.add(Label::new(RichText::new(text::capitalised(cause)).small().color(ui.visuals().error_fg_color)).wrap());
}

/// Adds an empty button for the caller to paint a picture on, and returns the colour to paint with.
pub(super) fn picture_button(ui: &mut Ui, name: &str, is_chosen: bool, size: Vec2) -> (Response, Color32) {
    let button = ui.add_sized(size, Button::new("").selected(is_chosen)).accessible_name(name);
    let ink = if is_chosen { ui.visuals().selection.stroke.color } else { ui.visuals().strong_text_color() };
    (button, ink)
}

/// Shows a dialog, and returns whether it was dismissed.
pub(super) fn modal(context: &Context, title: &str, width: f32, contents: impl FnOnce(&mut Ui)) -> bool {
    let frame = Frame::window(&context.global_style());
    let shown = Modal::new(Id::unique(title)).frame(frame).show(context, |ui| {
        ui.set_width(width.min(context.content_rect().width() - 60.0).max(300.0));
        ui.horizontal(|ui| {
            ui.label(RichText::new(title).heading().strong());
            if ui
                .with_layout(Layout::right_to_left(Align::Center), |ui| icon_button(ui, Icon::X, "Close", false))
                .inner
                .clicked()
            {
                ui.close();
            }
        });
        contents(ui);
    });
    shown.should_close()
}

/// Shows a field that takes the keyboard, and returns whether Enter was pressed in it.
pub(super) fn prompt(ui: &mut Ui, text: &mut String, name: &str) -> bool {
    let field = ui.add(TextEdit::singleline(text).desired_width(f32::INFINITY).margin(6.0)).accessible_name(name);
    let is_entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
    if ui.memory(|memory| memory.focused().is_none()) && !field.lost_focus() {
        field.request_focus();
    }
    is_entered
}

/// Shows a row of buttons, and returns the value of the one that was chosen. Enter chooses the first.
pub(super) fn choices<T: Clone>(ui: &mut Ui, choices: &[(&str, T)]) -> Option<T> {
    ui.add_space(6.0);
    let mut chosen = choices
        .first()
        .filter(|_| ui.input(|input| input.key_pressed(Key::Enter)) && ui.memory(|memory| memory.focused().is_none()));
    ui.horizontal(|ui| {
        ui.spacing_mut().button_padding = egui::vec2(14.0, 5.0);
        for (index, choice) in choices.iter().enumerate() {
            if ui.add(Button::new(choice.0).selected(index == 0)).clicked() {
                chosen = Some(choice);
            }
        }
    });
    chosen.map(|(_, value)| value.clone())
}

/// A note that takes one line whatever it says, so that the controls below it stay put.
pub(crate) fn caption(ui: &mut Ui, text: impl Into<String>) {
    ui.add(Label::new(RichText::new(text.into() + " ").size(12.0).weak()).truncate());
}

/// Scrolls to a control that has just got the focus. Call this at the end of a scroll area's contents.
pub(crate) fn keep_focus_in_view(ui: &Ui) {
    let focused = ui.memory(|memory| memory.focused()).and_then(|id| ui.read_response(id));
    let is_new = |control: &Response| {
        ui.data_mut(|data| data.get_temp_mut_or(ui.scope_id(), None).replace(control.id)) != Some(control.id)
    };
    if let Some(control) = focused.filter(|control| ui.min_rect().contains(control.rect.center())).filter(is_new) {
        ui.scroll_to_rect(control.rect, None);
    }
}

/// Shows a label of a fixed width, and controls beside it.
pub(super) fn field<R>(ui: &mut Ui, label: &str, controls: impl FnOnce(&mut Ui) -> R) -> R {
    let row = |ui: &mut Ui| {
        let width = ui.label(label).rect.width();
        ui.add_space((62.0 - width).max(0.0));
        ui.spacing_mut().slider_width = ui.available_size_before_wrap().x - 64.0;
        controls(ui)
    };
    ui.horizontal_wrapped(row).inner
}

/// Returns a field for one line of text, which grows to show all of it.
pub(super) fn line_that_wraps(text: &mut String) -> TextEdit<'_> {
    TextEdit::multiline(text).return_key(None).desired_rows(1).desired_width(f32::INFINITY).margin(vec2(6.0, 5.0))
}

/// Shows a small field for a whole number of any size. Returns a new number when the user leaves the field.
pub(super) fn number_field(ui: &mut Ui, name: &str, value: &BigInt) -> Option<BigInt> {
    let id = egui::Id::unique(name);
    let mut typed = ui.data_mut(|data| data.remove_temp(id)).unwrap_or_else(|| value.to_string());
    let width = (7.0 * typed.len() as f32).clamp(30.0, 84.0);
    let field = TextEdit::singleline(&mut typed).id(id).font(egui::TextStyle::Small).align(egui::Align2::CENTER_CENTER);
    let mut field = field.desired_width(width).margin(vec2(3.0, 4.0)).show(ui);
    let response = field.response.response.clone().accessible_name(name).on_hover_text(name);
    if response.gained_focus() {
        field.state.cursor.set_char_range(Some(egui::text::CCursorRange::select_all(&field.galley)));
        field.state.store(ui.ctx(), id);
    }
    if response.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, typed.clone()));
    }
    let is_left = response.lost_focus() && !ui.input(|input| input.key_pressed(egui::Key::Escape));
    text::parse_count(&typed).ok().filter(|typed| is_left && typed != value)
}

/// Returns how well something matches a search. The rank is 0 if its name is what was typed, 1 if the name begins with
/// that, 2 if the name has all the words, and 3 if the name and the description have them together.
pub(super) fn match_rank(typed: &str, name: &str, about: &str) -> Option<u8> {
    let typed = typed.trim().to_lowercase();
    let name = name.trim_end_matches('…').to_lowercase();
    let has_all = |text: &str| typed.split_whitespace().all(|word| text.contains(word));
    let ranks = [name == typed, name.starts_with(&typed), has_all(&name)];
    let by_name = ranks.into_iter().position(|holds| holds).map(|rank| rank as u8);
    by_name.or_else(|| has_all(&format!("{name} {}", about.to_lowercase())).then_some(3))
}

/// Returns a texture with one colour for each state, or for each density if the raster is zoomed out.
pub(super) fn texture(ui: &Ui, raster: &Raster, palette: &Palette) -> egui::TextureHandle {
    let table = if raster.view.shift == 0 { &palette.states } else { &palette.far };
    let colour = |&value: &u8| style::colour(if value == 0 { palette.background() } else { table[usize::from(value)] });
    let size = [raster.view.width as usize, raster.view.height as usize];
    let image = egui::ColorImage::new(size, raster.values.iter().map(colour).collect());
    ui.ctx().load_texture("cells", image, egui::TextureOptions::NEAREST)
}

/// Returns a texture with the colours that the canvas would give the raster.
pub(super) fn shaded_texture(ui: &Ui, raster: &Raster, palette: &Palette, grid: Topology) -> egui::TextureHandle {
    let shading = Shading::fitted(raster, palette, grid);
    let [width, height] = [raster.view.width as usize, raster.view.height as usize];
    let pixels = (0..width * height).map(|index| style::colour(shading.colour(index % width, index / width)));
    let image = egui::ColorImage::new([width, height], pixels.collect());
    let options = egui::TextureOptions { minification: egui::TextureFilter::Linear, ..egui::TextureOptions::NEAREST };
    ui.ctx().load_texture("cells", image, options)
}

/// Returns a raster of the cells that is small enough for [`thumbnail`].
pub(super) fn miniature(cells: &Pattern) -> Raster {
    let Some(bounds) = cells.bounds() else { return Raster::default() };
    let mut camera = Camera::default();
    camera.size = [40.0; 2];
    camera.fit(&bounds, 1.0);
    let view = camera.view_of(&bounds);
    let spare = if view.shift == 0 { 2 } else { 1 };
    cells.reframed(&bounds).as_tree().rasterise(&crate::pattern::raster::View {
        width: view.width - spare,
        height: view.height - spare,
        ..view
    })
}

pub(super) fn thumbnail(ui: &mut Ui, raster: &Raster, palette: &Palette, side: f32) {
    let (rect, _) = ui.allocate_exact_size(Vec2::splat(side), Sense::hover());
    if !ui.is_rect_visible(rect) {
        return;
    }
    ui.painter().rect_filled(rect, 5.0, style::colour(palette.background()));
    let texels = vec2(raster.view.width as f32, raster.view.height as f32);
    let cell = ((side - 6.0) / texels.max_elem()).min(7.0_f32.max(side / 8.0));
    let corner = rect.center() - texels * cell / 2.0;
    let gap = if cell >= 4.0 { 0.5 } else { 0.0 };
    for (index, &value) in (0..).zip(&raster.values).filter(|(_, value)| **value != 0) {
        let place = corner + cell * vec2((index % raster.view.width) as f32, (index / raster.view.width) as f32);
        let colour = palette.states[if raster.view.shift == 0 { value.into() } else { 1 }];
        ui.painter().rect_filled(Rect::from_min_size(place, Vec2::splat(cell)).shrink(gap), 0.0, style::colour(colour));
    }
}

impl Interface {
    pub(super) fn can(&self, action: &Action) -> bool {
        !matches!(action, Action::Do(command) if !self.workspace.can(command))
    }

    /// Returns whether the thing that a command switches is on.
    pub(super) fn is_on(&self, action: &Action) -> bool {
        let workspace = &self.workspace;
        match action {
            Action::Do(Command::UseTool(tool)) => workspace.toolbox().tool == *tool,
            Action::Do(Command::ToggleFollow) => workspace.tab().modes.follows,
            Action::Do(Command::ToggleExplain) => workspace.tab().modes.explains,
            Action::Do(Command::ToggleGridLines) => workspace.has_grid_lines(workspace.tab()),
            Action::Do(Command::ToggleTrails) => workspace.effects().trails,
            Action::Do(Command::ToggleGlow) => workspace.effects().glow,
            Action::Do(Command::ToggleRecording) => workspace.recorded_time().is_some(),
            Action::Do(Command::ToggleAxes) => workspace.settings().axes,
            Action::Do(Command::ToggleMinimap) => workspace.settings().minimap,
            Action::Do(Command::TogglePreview) => workspace.toolbox().previews,
            Action::Do(Command::ToggleLanes) => workspace.toolbox().shows_lanes,
            Action::Do(Command::ToggleSnapping) => workspace.toolbox().snaps,
            Action::Do(Command::ToggleSideBySide) => workspace.shown().len() > 1,
            Action::Do(Command::ToggleInStep) => workspace.is_in_step(),
            Action::Show(page) => self.page == Some(*page),
            Action::ToggleConsole => self.console.is_open,
            Action::ToggleSidePanel => self.page.is_some(),
            _ => false,
        }
    }

    /// Adds a command's button, in whatever form, with its name, tooltip and effect.
    pub(super) fn add_button(&mut self, ui: &mut Ui, action: Action, button: Button, has_tooltip: bool) -> Response {
        let entry = entry_for(&action);
        let mut response = ui.add_enabled(self.can(&action), button).accessible_name(entry.label);
        if has_tooltip {
            let tooltip = self.keymap.with_key(entry.label.trim_end_matches('…'), action.clone());
            response = response.on_hover_text(&tooltip).on_disabled_hover_text(tooltip);
        }
        if response.clicked() {
            self.act(action, ui.ctx());
        }
        response
    }

    pub(super) fn icon_for(&mut self, ui: &mut Ui, action: impl Into<Action>) {
        let action = action.into();
        let button = Button::selectable(self.is_on(&action), glyph(entry_for(&action).icon)).min_size(TOOL_SIZE);
        self.add_button(ui, action, button, true);
    }

    pub(super) fn button_for(&mut self, ui: &mut Ui, action: impl Into<Action>) {
        let action = action.into();
        let entry = entry_for(&action);
        let button = Button::new((glyph(entry.icon).size(14.0), entry.label)).selected(self.is_on(&action));
        self.add_button(ui, action, button, true);
    }
}
