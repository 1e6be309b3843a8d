//! The solver's menu in the selection's bar, and its page: the box to paint, the search at work, and the gallery.

use super::Interface;
use super::commands::{Group, Page};
use super::search::picture;
use super::style::{self, MARKER};
use super::widgets::{fault, field, glyph, icon_button, note, section, thumbnail};
use crate::editor::command::Command;
use crate::editor::solver::{GalleryItem, MAX_SIDE, PeriodicForm, SolverQuestion, Verdict};
use crate::editor::source::Source;
use crate::render::palette::Palette;
use crate::solve::{PartialPattern, Symmetry};
use crate::text;
use egui::{
    Align, Button, ComboBox, DragValue, Label, Layout, Popup, ProgressBar, Rect, Response, RichText, Sense, Ui,
    UiBuilder, Vec2, vec2,
};
use lucide_icons::Icon;
use std::time::Duration;

/// The box takes at most this much of the page's height, and its cells are no larger than this.
const MAX_BOX_HEIGHT: f32 = 220.0;
const MAX_CELL: f32 = 22.0;
/// The side of a picture in the gallery, and the time for which each of its generations is shown.
const PATTERN_TILE: (f32, Duration) = (86.0, Duration::from_millis(250));
const RECIPE_TILE: (f32, Duration) = (133.0, Duration::from_millis(80));

const PAINTS: [(Option<bool>, &str); 3] = [(Some(true), "On"), (Some(false), "Off"), (None, "Unknown")];

pub(super) struct SolverControls {
    /// The page that the solver's has taken the place of. It is `None` if the side panel was closed.
    page_before: Option<Page>,
    /// What a click in the box paints.
    paint: Option<bool>,
}

impl Default for SolverControls {
    fn default() -> Self {
        Self { page_before: None, paint: Some(true) }
    }
}

/// Draws the box, with the search's present attempt if there is one. Returns the cell that is being painted.
fn show_box(
    ui: &mut Ui,
    form: &PeriodicForm,
    attempt: Option<&PartialPattern>,
    palette: &Palette,
) -> Option<(u32, u32)> {
    let (width, height) = form.size;
    let cell = (ui.available_width() / width as f32).min(MAX_BOX_HEIGHT / height as f32).min(MAX_CELL).floor();
    let size = cell * vec2(width as f32, height as f32);
    let response = ui.vertical_centered(|ui| ui.allocate_response(size, Sense::drag())).inner;
    response.widget_info(|| egui::WidgetInfo::labeled(egui::accesskit::Role::Canvas, true, "The box to search"));
    let dead = style::colour(palette.background());
    let alive = style::colour(palette.states[1]);
    let unknown = dead.lerp_to_gamma(egui::Color32::GRAY, 0.45);
    let painter = ui.painter();
    painter.rect_filled(response.rect.expand(1.0), 2.0, dead.lerp_to_gamma(egui::Color32::GRAY, 0.2));
    for (x, y) in (0..height).flat_map(|y| (0..width).map(move |x| (x, y))) {
        // The search may be trying a smaller box, and all cells outside that are off.
        let tried = attempt.and_then(|PartialPattern { area, cells }| {
            let (x, y) = (i64::from(x), i64::from(y));
            if area.contains(x, y) {
                cells[((y - area.top) * area.width() + x - area.left) as usize]
            } else {
                Some(false)
            }
        });
        let colour = match (form.painted.get(&(x, y)), tried) {
            (Some(true), _) => alive,
            (None, Some(true)) => style::ROTOR,
            (Some(false), _) | (None, Some(false)) => dead,
            (None, None) => unknown,
        };
        let square = Rect::from_min_size(response.rect.min + cell * vec2(x as f32, y as f32), Vec2::splat(cell));
        painter.rect_filled(square.shrink(if cell >= 5.0 { 0.5 } else { 0.0 }), 0.0, colour);
    }
    let place =
        (response.interact_pointer_pos().filter(|&place| response.rect.contains(place))? - response.rect.min) / cell;
    Some(((place.x as u32).min(width - 1), (place.y as u32).min(height - 1)))
}

fn show_fields(ui: &mut Ui, form: &mut PeriodicForm) {
    field(ui, "Size", |ui| {
        ui.add(DragValue::new(&mut form.size.0).range(1..=MAX_SIDE).speed(0.1)).accessible_name("Box width");
        ui.label("×");
        ui.add(DragValue::new(&mut form.size.1).range(1..=MAX_SIDE).speed(0.1)).accessible_name("Box height");
    });
    field(ui, "Period", |ui| {
        ui.add(DragValue::new(&mut form.period).range(1..=1024).speed(0.05)).accessible_name("Period to find");
    });
    field(ui, "Moves", |ui| {
        let max = form.period as i32;
        for (shift, name, direction) in
            [(&mut form.shift.0, "Cells to the right", "right"), (&mut form.shift.1, "Cells down", "down")]
        {
            let shift = ui.add(DragValue::new(shift).range(-max..=max).speed(0.05)).accessible_name(name);
            shift.on_hover_text("How far it moves in one period. An oscillator stays at 0 and 0");
            ui.label(direction);
        }
    });
    field(ui, "Symmetry", |ui| {
        let words = |symmetry: Symmetry| text::capitalised(&symmetry.word().replace('-', " "));
        let picker = ComboBox::from_id_salt("solver symmetry").selected_text(words(form.symmetry)).height(400.0);
        let picker = picker.show_ui(ui, |ui| {
            for symmetry in Symmetry::ALL {
                ui.selectable_value(&mut form.symmetry, symmetry, words(symmetry));
            }
        });
        picker.response.accessible_name("Symmetry to find");
    });
}

/// Returns the two lines under an item's picture.
fn captions(item: &GalleryItem) -> [String; 2] {
    let population = item.frames.phases[0].len();
    match (&item.apgcode, item.name) {
        (None, _) => [text::counted(population / 5, "glider"), text::counted(item.solution.generations, "generation")],
        (Some(apgcode), name) => [name.unwrap_or(apgcode).into(), text::counted(population, "cell")],
    }
}

fn show_tile(ui: &mut Ui, number: usize, item: &GalleryItem, palette: &Palette) -> Response {
    let (side, frame_time) = if item.apgcode.is_some() { PATTERN_TILE } else { RECIPE_TILE };
    let [title, detail] = captions(item);
    let room = Rect::from_min_size(ui.cursor().min, vec2(side, side + 36.0));
    let builder = UiBuilder::new().max_rect(room).id_salt(number).sense(Sense::click());
    let tile = ui.scope_builder(builder.layout(Layout::top_down(Align::Center)), |ui| {
        ui.set_width(side);
        ui.spacing_mut().item_spacing.y = 1.0;
        let tick = ui.input(|input| input.time) / frame_time.as_secs_f64();
        if item.frames.phases.len() > 1 && ui.is_rect_visible(room) {
            ui.ctx().request_repaint_after(frame_time.mul_f64(1.0 - tick.fract()));
        }
        thumbnail(ui, &picture(&item.frames, tick as usize), palette, side);
        ui.add(Label::new(RichText::new(&title).small().strong()).truncate().show_tooltip_when_elided(false));
        ui.label(RichText::new(detail).small());
    });
    let tile = tile.response;
    tile.widget_info(|| {
        egui::WidgetInfo::labeled(egui::accesskit::Role::Button, true, format!("Result {number}: {title}"))
    });
    if tile.hovered() || tile.has_focus() {
        ui.painter().rect_stroke(tile.rect, 6.0, (1.5, MARKER), egui::StrokeKind::Outside);
    }
    tile
}

impl Interface {
    pub(super) fn show_solver_menu(&mut self, ui: &mut Ui) {
        let button = ui.add(Button::new((glyph(Icon::WandSparkles).size(14.0), "Solve"))).accessible_name("Solve");
        let button = button.on_hover_text("Find a parent, a still life, an oscillator, a spaceship or a glider recipe");
        Popup::menu(&button).show(|ui| self.show_menu(ui, Group::named("Solve")));
    }

    pub(super) fn start_solver(&mut self, job: SolverQuestion) {
        self.perform(Command::Solve(job));
        let has_page =
            matches!(job, SolverQuestion::Periodic | SolverQuestion::Synthesis) && self.workspace.has_solver_page();
        if has_page && self.page != Some(Page::Solver) {
            self.solver.page_before = self.lasting_page();
            self.page = Some(Page::Solver);
        }
    }

    pub(super) fn show_solver(&mut self, ui: &mut Ui) {
        let Some(page) = self.workspace.solver_page() else { return };
        let form = page.form.clone();
        ui.add_space(4.0);
        ui.horizontal(|ui| {
            ui.strong(if form.is_some() { "Find an oscillator or spaceship" } else { "How can gliders make this?" });
            let close = ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                icon_button(ui, Icon::X, "Close the solver", false)
            });
            if close.inner.clicked() {
                self.perform(Command::StopSolver);
                self.page = self.solver.page_before;
            }
        });
        match &form {
            Some(form) => self.show_periodic_form(ui, form),
            None => note(ui, "These collisions of two or three gliders leave the selected object and nothing else."),
        }
        self.show_solver_status(ui, form.is_some());
        self.show_solver_gallery(ui);
    }

    fn show_periodic_form(&mut self, ui: &mut Ui, before: &PeriodicForm) {
        let mut form = before.clone();
        field(ui, "Paint", |ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            for (paint, name) in PAINTS {
                ui.selectable_value(&mut self.solver.paint, paint, name);
            }
            let clear = icon_button(ui, Icon::Eraser, "Make every cell unknown", false);
            if clear.on_hover_text("Make every cell unknown").clicked() {
                form.painted.clear();
            }
        });
        let page = self.workspace.solver_page().filter(|_| self.workspace.solver_progress().is_some());
        let attempt = page.and_then(|page| page.watch.partial());
        if let Some(cell) = show_box(ui, &form, attempt.as_ref(), self.workspace.tab().palette()) {
            match self.solver.paint {
                Some(is_alive) => form.painted.insert(cell, is_alive),
                None => form.painted.remove(&cell),
            };
        }
        note(
            ui,
            if attempt.is_some() {
                "The search is trying the orange cells."
            } else {
                "The search fills in the grey cells."
            },
        );
        show_fields(ui, &mut form);
        if form != *before {
            self.perform(Command::SetPeriodicForm(Box::new(form)));
        }
    }

    fn show_solver_status(&mut self, ui: &mut Ui, can_start: bool) {
        let Some(verdict) = self.workspace.solver_page().map(|page| page.verdict.clone()) else { return };
        if let Some(fraction) = self.workspace.solver_progress() {
            ui.horizontal(|ui| {
                let stop = Button::new((glyph(Icon::Square).size(14.0), "Stop")).min_size(vec2(86.0, 0.0));
                if ui.add(stop).accessible_name("Stop the solver").clicked() {
                    self.perform(Command::StopSolver);
                }
                ui.add(ProgressBar::new(fraction).desired_height(8.0));
            });
            return;
        }
        let search = Button::new((glyph(Icon::Search).size(14.0), "Search")).selected(true).min_size(vec2(86.0, 0.0));
        if can_start && ui.add(search).accessible_name("Search the box").clicked() {
            self.perform(Command::FindPeriodic);
        }
        match verdict {
            Verdict::NotAsked => {}
            Verdict::Open => note(ui, "The search was stopped, so it is unknown what else there is."),
            Verdict::Concluded(words) => {
                ui.add(Label::new(words).wrap());
            }
            Verdict::Failed(cause) => fault(ui, &cause),
        }
    }

    fn show_solver_gallery(&mut self, ui: &mut Ui) {
        let Some(page) = self.workspace.solver_page().filter(|page| !page.gallery.is_empty()) else { return };
        section(ui, &format!("{} found", page.gallery.len()));
        let columns = if page.form.is_some() { 3 } else { 2 };
        let mut chosen = None;
        for (row, items) in page.gallery.chunks(columns).enumerate() {
            ui.horizontal_top(|ui| {
                for (number, item) in (1 + row * columns..).zip(items) {
                    let tile = show_tile(ui, number, item, self.workspace.tab().palette());
                    Popup::menu(&tile).show(|ui| chosen = item_menu(ui, item));
                }
            });
        }
        if let Some(command) = chosen {
            self.perform(command);
        }
    }
}

fn item_menu(ui: &mut Ui, item: &GalleryItem) -> Option<Command> {
    let mut document = item.solution.document.clone();
    if let Some(name) = item.name {
        document.notes.name = Some(name.into());
    }
    let choices = [
        ("Open in a tab", Command::Open(Source::of(document.clone()))),
        ("Stamp", Command::Stamp(Source::of(document.clone()))),
        ("Copy", Command::CopyDocument(Box::new(document))),
    ];
    choices.into_iter().filter(|(label, _)| ui.button(*label).clicked()).last().map(|(_, command)| command)
}
