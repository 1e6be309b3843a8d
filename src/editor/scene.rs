//! Moves the camera, and lays out what the canvas draws: the world, and drafts on top of it.

use super::Editor;
use super::camera::Pixel;
use super::gesture::{Action, Stroke};
use super::tools::Tool;
use crate::pattern::walk::Quadtree;
use crate::render::canvas::{Layer, Role, Scene};
use crate::render::palette::Palette;
use crate::{Pattern, Rect};
use std::sync::Arc;

/// In points: the cells of the opening soup, those of an empty plane, and the largest that fitting makes.
const CLOSE_CELL: f64 = 6.0;
const BLANK_CELL: f64 = 14.0;
const LARGEST_FITTED_CELL: f64 = 28.0;

pub(super) enum Framing {
    Close,
    /// A new world with these bounds: its grid, or else the cells with room to grow.
    Whole(Option<Rect>),
    Exactly(Option<Rect>),
}

impl Editor {
    /// Says whether the camera is still moving.
    pub(crate) fn move_camera(&mut self, seconds: f64) -> bool {
        let (grid, scale) = (self.frame.rule.topology(), self.display_scale);
        self.camera.is_hexagonal = self.frame.rule.is_hexagonal();
        let origin = Rect::sized(Default::default(), 1, 1);
        match self.to_show.take() {
            None => {}
            Some(Framing::Close) => self.camera.fit(&origin, (CLOSE_CELL * scale).round()),
            Some(Framing::Exactly(rect)) => self.camera.fit(&rect.unwrap_or(origin), LARGEST_FITTED_CELL * scale),
            Some(Framing::Whole(bounds)) => {
                let is_worth_showing = |grid: &Rect| {
                    self.camera.scale_for(grid) >= 3.0
                        || bounds.as_ref().is_some_and(|cells| cells.longest_side() * 3 > grid.longest_side())
                };
                match grid.rect().filter(is_worth_showing) {
                    Some(grid) => self.camera.fit(&grid, 2.0 * LARGEST_FITTED_CELL * scale),
                    None => {
                        let cells = bounds.unwrap_or(origin);
                        self.camera.fit(&cells, (0.75 * self.camera.scale_for(&cells)).min(BLANK_CELL * scale));
                    }
                }
            }
        }
        let followed = self.frame.survey.bounds.as_ref().filter(|_| self.modes.follows && self.gesture.is_none());
        followed.is_some_and(|bounds| self.camera.follow(bounds, seconds)) | self.camera.animate(seconds)
    }

    /// For a target in which the canvas starts at `corner`.
    pub(crate) fn scene(&mut self, corner: Pixel) -> Scene {
        let (theme, rule) = (self.theme(), &self.frame.rule);
        if (self.palette.theme, self.palette.family) != (theme, rule.family()) {
            self.palette = Arc::new(Palette::new(theme, rule.family()));
        }
        let layer = |picture: crate::engine::Picture, drawn: &Rect, glow, role| Layer {
            placement: self.camera.placement(picture.view(), drawn, corner, rule.topology()),
            picture,
            glow,
            role,
        };
        let blank = || {
            crate::pattern::raster::Raster {
                view: crate::pattern::raster::View { width: 0, ..self.camera.view(rule.topology()) },
                values: Vec::new(),
            }
            .into()
        };
        let visible = self.camera.visible(0.0);
        let mut layers = vec![layer(
            self.frame.picture.clone().unwrap_or_else(blank),
            &visible,
            self.frame.glow.clone(),
            Role::World,
        )];
        layers.extend(self.overlays().into_iter().filter_map(|(cells, role)| {
            let view = self.camera.view_of(&cells.bounds()?.intersection(&visible)?);
            Some(layer(cells.as_tree().rasterise(&view).into(), &view.rect(), Arc::default(), role))
        }));
        let palette = if self.is_explaining() { Arc::new(self.palette.muted()) } else { self.palette.clone() };
        Scene { layers, palette, has_grid_lines: self.settings.grid_lines }
    }

    fn overlays(&self) -> Vec<(Pattern, Role)> {
        let draft = |stroke: &Stroke| (stroke.cells.clone(), if stroke.erases { Role::Erase } else { Role::Paint });
        let mut overlays: Vec<_> = self.drafts.iter().map(|(_, stroke)| draft(stroke)).collect();
        match (self.gesture.as_ref().map(|gesture| &gesture.action), self.placed_ghost(), self.pointed_cell()) {
            (Some(Action::Draw { stroke, .. }), ..) => overlays.push(draft(stroke)),
            (Some(Action::Move { by, cells, .. }), ..) => {
                overlays.extend([(cells.clone(), Role::Erase), (cells.translated(by), Role::Paint)])
            }
            (_, Some((cells, _)), _) => overlays.push((cells, Role::Ghost)),
            // The eraser and the spray get an outline instead.
            (None, _, Some(cell)) if self.tool.draws() && !matches!(self.tool, Tool::Eraser | Tool::Spray) => {
                overlays
                    .push((self.symmetry.spread(&self.brush().footprint(&cell), &self.symmetry_frame()), Role::Ghost));
            }
            _ => {}
        }
        overlays
    }
}
