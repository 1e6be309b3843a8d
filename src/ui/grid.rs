//! The controls for a grid's edges and its size.

use super::Interface;
use super::commands::{Action, Dialog};
use super::widgets::{field, glyph, section};
use crate::editor::TabId;
use crate::editor::command::Command;
use crate::text;
use crate::topology::{Boundary, GridError, MAX_SIDE, Topology};
use egui::{Button, DragValue, Key, RichText, Ui, vec2};
use lucide_icons::Icon;
use std::collections::HashMap;

const SIDES: [u32; 5] = [256, 1024, 4096, 16_384, 65_536];
/// The grid that is made for a pattern on the plane is no larger than this. A larger one must be asked for.
const LARGEST_AUTOMATIC_SIDE: u32 = 8192;

#[derive(Default)]
pub(super) struct GridForm {
    /// The size that each tab's grid last had, to go back to from the infinite plane.
    last_sizes: HashMap<TabId, [u32; 2]>,
    /// A size that has been typed but not applied, with the tab and the grid that it was typed for.
    draft: Option<(TabId, Topology, [u32; 2])>,
}

/// Returns a side as it is written on a button, such as `256` or `16K`.
pub(super) fn short_side(side: u32) -> String {
    if side.is_multiple_of(1024) { format!("{}K", side / 1024) } else { side.to_string() }
}

/// Returns a description such as "4,096 × 4,096, which is 17 million cells".
pub(super) fn square_in_words(side: u32) -> String {
    let cells = text::in_words(f64::from(side) * f64::from(side));
    format!("{0} × {0}, which is {cells} cells", text::grouped(side))
}

impl Interface {
    pub(super) fn show_grid(&mut self, ui: &mut Ui) {
        let tab = self.workspace.tab();
        let grid = tab.frame.rule.topology();
        if !grid.is_plane() {
            self.world.grid.last_sizes.insert(tab.id, [grid.width, grid.height]);
        }
        section(ui, "Edges");
        if let Some(boundary) = super::boundary::picker(ui, grid) {
            let [width, height] = self.size_to_hold_the_pattern();
            let [width, height] = if boundary == Boundary::Sphere { [width.max(height); 2] } else { [width, height] };
            self.use_grid(Topology::with_boundary(boundary, width, height));
        }
        section(ui, "Grid size");
        self.show_size_buttons(ui, grid);
        if !grid.is_plane() {
            field(ui, "Size", |ui| self.show_size_fields(ui, grid));
        }
        ui.horizontal(|ui| {
            let benchmark = Button::new((glyph(Icon::Gauge).size(14.0), "Benchmark…"));
            if ui.add(benchmark).accessible_name("Benchmark this computer").clicked() {
                self.act(Action::Open(Dialog::Benchmark), ui.ctx());
            }
            if grid.is_bounded() {
                ui.label(RichText::new(format!("{} cells", text::in_words(grid.cell_count() as f64))).weak());
            }
        });
    }

    fn show_size_buttons(&mut self, ui: &mut Ui, grid: Topology) {
        const GAP: f32 = 3.0;
        let largest = self.workspace.largest_grid_side();
        let sizes = SIDES.map(|side| (short_side(side), side)).into_iter().chain([("Max".to_owned(), largest)]);
        let width = ((ui.available_width() + GAP) / (SIDES.len() + 1) as f32 - GAP).floor();
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = GAP;
            ui.spacing_mut().button_padding.x = 2.0;
            for (name, side) in sizes {
                let is_chosen = grid.width == side && grid.height == side;
                let button = ui
                    .add_enabled_ui(side <= largest, |ui| {
                        ui.add_sized(vec2(width, 28.0), Button::new(name).selected(is_chosen))
                    })
                    .inner
                    .on_hover_text(square_in_words(side))
                    .on_disabled_hover_text("A grid of this size does not fit in the memory limit");
                if button.clicked() {
                    self.perform(Command::SetGridSide(side));
                }
            }
        });
    }

    fn show_size_fields(&mut self, ui: &mut Ui, grid: Topology) {
        let id = self.workspace.tab().id;
        let present = [grid.width, grid.height];
        let draft = self.world.grid.draft.take().filter(|&(tab, typed_for, _)| tab == id && typed_for == grid);
        let mut size = draft.map_or(present, |(.., size)| size);
        ui.spacing_mut().interact_size.x = 60.0;
        let mut has_left_a_field = false;
        for (name, side) in ["Width", "Height"].into_iter().zip(&mut size) {
            // Each tab has its own fields, so that text which is being typed does not follow to another tab.
            let field = ui.push_id((id, name), |ui| ui.add(DragValue::new(side).range(0..=MAX_SIDE).speed(2.0))).inner;
            has_left_a_field |= field.accessible_name(name).lost_focus();
        }
        let is_entered = has_left_a_field && ui.input(|input| input.key_pressed(Key::Enter));
        if ui.add_enabled(size != present, Button::new("Apply")).clicked() || is_entered {
            let [width, height] = size;
            let height = if grid.boundary() == Boundary::Sphere { width } else { height };
            self.use_grid(Topology::new(width, height, grid.edges));
        } else if !ui.input(|input| input.key_pressed(Key::Escape)) {
            self.world.grid.draft = Some((id, grid, size));
        }
    }

    /// Returns the tab's last size if it holds the pattern, and otherwise a power of two that does.
    fn size_to_hold_the_pattern(&self) -> [u32; 2] {
        let tab = self.workspace.tab();
        let bounds = tab.frame.survey.bounds.iter();
        let edges = bounds.flat_map(|bounds| [&bounds.min.x, &bounds.min.y, &bounds.end.x, &bounds.end.y]);
        let furthest_edge = edges.map(|edge| u32::try_from(edge.magnitude()).unwrap_or(u32::MAX)).max().unwrap_or(0);
        let needed_side = furthest_edge.saturating_mul(2).min(LARGEST_AUTOMATIC_SIDE);
        let has_grid = !tab.frame.rule.topology().is_plane();
        let last_size = self.world.grid.last_sizes.get(&tab.id).copied().unwrap_or_default();
        last_size.map(|side| {
            let is_kept = side != 0 && (has_grid || side >= needed_side);
            if is_kept { side } else { needed_side.next_power_of_two().max(SIDES[0]) }
        })
    }

    fn use_grid(&mut self, grid: Result<Topology, GridError>) {
        match grid.and_then(|grid| self.workspace.tab().frame.rule.on(grid)) {
            Ok(rule) => self.perform(Command::SetRule(rule)),
            Err(cause) => self.workspace.notices.show_error(cause),
        }
    }
}
