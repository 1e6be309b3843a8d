//! What a tab asks its worker to show, and what the canvas then draws: the world, and drafts on top of it.

use super::state::Tab;
use super::viewport::{GestureKind, Stroke};
use crate::analysis::name_object;
use crate::editing::camera::Pixel;
use crate::editor::worker::FrameRequest;
use crate::engine::Picture;
use crate::pattern::raster::{Raster, View};
use crate::pattern::walk::Quadtree;
use crate::render::effects::Effects;
use crate::render::palette::{Palette, PickedColours};
use crate::render::scene::{Layer, MappedPicture, Role, Scene, WorldTime};
use crate::render::theme::Theme;
use crate::simulation::pacing::FRAME;
use crate::topology::Topology;
use crate::{BigInt, Pattern, Rect};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

/// Explain needs cells of at least this many points to write its numbers in.
const EXPLAINED_CELL: f64 = 14.0;
/// An object from a census is shown with cells of at least this many points.
const FOUND_CELL: f64 = 6.0;

/// How the window shows all its tabs.
#[derive(Clone, Copy)]
pub(crate) struct DisplayOptions {
    pub theme: Theme,
    pub effects: Effects,
    pub reduces_flashing: bool,
    pub has_grid_lines: bool,
    pub has_minimap: bool,
    /// The number of pixels in a point.
    pub display_scale: f64,
    /// Whether the window reads each frame's cells and population, for analysis or for a lesson.
    pub reads_cells: bool,
}

impl Tab {
    pub(crate) fn is_explaining(&self, display_scale: f64) -> bool {
        self.modes.explains && self.view.camera.scale() >= EXPLAINED_CELL * display_scale - 1e-6
    }

    /// Switches Explain on or off. Switching it on zooms in until the numbers fit.
    pub(crate) fn toggle_explaining(&mut self, display_scale: f64) {
        self.modes.explains ^= true;
        let doublings = (2.0 * EXPLAINED_CELL * display_scale / self.view.camera.scale()).log2();
        if self.modes.explains && doublings > 0.0 {
            self.view.camera.animate_zoom_by(doublings, self.view.focus());
        }
    }

    /// Centres the view on the next object of a row of the census. Returns the generation at which the object is there.
    pub(crate) fn show_counted_object(&mut self, row: usize, display_scale: f64) -> Option<BigInt> {
        let (generation, place) = self.findings.seek(row)?;
        self.show_place(&place, display_scale);
        Some(generation)
    }

    pub(crate) fn show_next_copy(&mut self, display_scale: f64) {
        let Some(found) = &mut self.found_copies else { return };
        let next = found.last_shown.map_or(0, |last| last + 1) % found.copies.count().max(1);
        found.last_shown = Some(next);
        if let Some(place) = found.copies.bounds_of(next) {
            self.show_place(&place, display_scale);
        }
    }

    fn show_place(&mut self, place: &Rect, display_scale: f64) {
        let scale = self.view.camera.scale().max(FOUND_CELL * display_scale);
        self.view.camera.fit(place, scale);
        self.modes.follows = false;
    }

    /// Moves the camera for one frame, and returns whether it is still moving.
    pub(crate) fn move_camera(&mut self, size: Pixel, display_scale: f64, seconds: f64) -> bool {
        self.view.camera.size = size;
        self.view.move_camera(&self.frame, self.modes.follows, display_scale, seconds)
    }

    /// Returns the name of the object under the pointer, if the picture is in memory.
    pub(crate) fn pointed_object(&self) -> Option<&'static str> {
        let Some(Picture::Memory(raster)) = &self.frame.picture else { return None };
        name_object::name_at(raster, &self.view.pointed_cell()?, &self.frame.rule)
    }

    /// Tells the worker what the window shows now.
    pub(crate) fn request_frames(&self, is_shown: bool, display: DisplayOptions, history_bytes: u64) {
        let camera = &self.view.camera;
        let grid = self.frame.rule.topology();
        let visible = grid.clip(&camera.visible(0.0));
        let serves =
            |view: &View| view.shift == camera.shift() && visible.iter().all(|visible| view.rect().covers(visible));
        let is_urgent = !self.frame.picture.as_ref().is_some_and(|picture| serves(picture.view()));
        let request = FrameRequest {
            is_shown,
            view: camera.view(grid),
            in_memory: display.reads_cells && camera.shift() == 0,
            needs_every_survey: display.reads_cells || self.modes.follows,
            beyond: Some(camera.visible(48.0))
                .filter(|all| camera.shift() == 0 && grid.clip(all).as_ref() != Some(all)),
            explained: self.is_explaining(display.display_scale).then(|| camera.visible(0.0)),
            selection: self.view.selection.clone(),
            has_overview: display.has_minimap,
            stop: self.staging.stop,
            repeat: self.staging.repeat,
            speed: self.modes.speed,
            runs_backwards: self.modes.runs_backwards,
            stops_when_stable: self.modes.stops_when_stable,
            history_bytes,
        };
        self.worker.request_frames(request, is_urgent);
    }

    /// Returns what to draw. `corner` is the pixel of the window at which the canvas starts.
    pub(crate) fn scene(&mut self, corner: Pixel, display: DisplayOptions, picked_colours: PickedColours) -> Scene {
        let frame = &self.frame;
        let is_palette_current = self.palette.theme == display.theme
            && Arc::ptr_eq(&self.palette.look, frame.rule.look())
            && self.picked_colours == picked_colours;
        if !is_palette_current {
            self.palette = Arc::new(Palette::new(display.theme, frame.rule.look()).with_picked(&picked_colours));
            self.picked_colours = picked_colours;
        }
        let is_explaining = self.is_explaining(display.display_scale);
        Scene {
            layers: self.layers(corner),
            palette: if is_explaining { Arc::new(self.palette.muted()) } else { self.palette.clone() },
            grid: frame.rule.topology(),
            time: WorldTime { world: frame.world, generation: frame.generation.clone(), is_running: frame.is_running },
            effects: if is_explaining { Effects::default() } else { display.effects },
            blend: display.reduces_flashing.then(|| self.blend_against_flashing()),
            has_grid_lines: self.modes.grid_lines.unwrap_or(display.has_grid_lines),
        }
    }

    /// Returns how far each new picture may move the colours, so that they change gradually at any speed.
    fn blend_against_flashing(&self) -> f32 {
        const FADE_SECONDS: f64 = 0.12;
        let generations_per_second = self.frame.reached.or(self.modes.speed.pace()).unwrap_or(f64::INFINITY);
        let seconds_per_picture = generations_per_second.recip().max(FRAME.as_secs_f64());
        1.0 - (-seconds_per_picture / FADE_SECONDS).exp() as f32
    }

    fn layers(&self, corner: Pixel) -> Vec<Layer> {
        let camera = &self.view.camera;
        let grid = self.frame.rule.topology();
        let visible = camera.visible(0.0);
        let layer = |cells: MappedPicture, drawn: &Rect, role| {
            let clipping_grid = if role == Role::Beyond { Topology::PLANE } else { grid };
            Layer { placement: camera.placement(&cells.view, drawn, corner, clipping_grid), cells, role }
        };
        let blank = || Raster { view: View { width: 0, ..camera.view(grid) }, values: Vec::new() }.into();
        let mut layers = vec![layer(self.frame.picture.clone().unwrap_or_else(blank).into(), &visible, Role::World)];
        for copy in &self.frame.beyond {
            layers.push(layer(copy.clone(), &copy.view.rect(), Role::Beyond));
        }
        for (cells, role) in self.overlays() {
            if let Some(shown) = cells.bounds().and_then(|bounds| bounds.intersection(&visible)) {
                let view = camera.view_of(&shown);
                layers.push(layer(Picture::from(cells.as_tree().rasterise(&view)).into(), &view.rect(), role));
            }
        }
        layers
    }

    fn overlays(&self) -> Vec<(Pattern, Role)> {
        let draft = |stroke: &Stroke| {
            (stroke.cells.clone(), if stroke.erases.load(Relaxed) { Role::Erase } else { Role::Paint })
        };
        let mut overlays: Vec<_> = self.view.drafts.iter().map(|(_, stroke)| draft(stroke)).collect();
        match (self.view.gesture.as_ref().map(|gesture| &gesture.kind), self.view.placed_ghost()) {
            (Some(GestureKind::Draw { stroke, .. }), ..) => overlays.push(draft(stroke)),
            (Some(GestureKind::Move { by, cells, .. }), ..) => {
                overlays.extend([(cells.clone(), Role::Erase), (cells.translated(by), Role::Paint)])
            }
            (_, Some((cells, _))) => {
                overlays.extend([(self.view.cells_in_the_way(), Role::Erase), (cells, Role::Ghost)])
            }
            _ => {}
        }
        overlays
    }
}
