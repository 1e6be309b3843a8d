//! How a world is being looked at and handled: the camera, the selection, and what is in mid-air.

use crate::editor::camera::{Camera, Pixel};
use crate::editor::tools::{Brush, Button};
use crate::editor::worker::Frame;
use crate::simulation::converted;
use crate::topology::Topology;
use crate::{Pattern, Point, Rect, Rule};

/// In points: the cells of the opening soup, those of an empty plane, and the largest that fitting makes.
const CLOSE_CELL: f64 = 6.0;
const BLANK_CELL: f64 = 14.0;
const LARGEST_FITTED_CELL: f64 = 28.0;

pub(crate) enum Framing {
    Close,
    /// A new world with these bounds: its grid, or else the cells with room to grow.
    Whole(Option<Rect>),
    Exactly(Option<Rect>),
}

#[derive(Clone)]
pub(super) struct Stroke {
    pub cells: Pattern,
    pub erases: bool,
}

pub(super) struct Gesture {
    pub button: Button,
    pub action: Action,
}

pub(super) enum Action {
    /// `from` is the last cell of a freehand stroke, or the first of a shape.
    Draw {
        brush: Brush,
        from: Point,
        stroke: Stroke,
    },
    Select {
        from: Point,
        has_moved: bool,
    },
    /// `cells` are only for show, and arrive a moment late.
    Move {
        from: Point,
        by: Point,
        cells: Pattern,
    },
    Pan,
}

/// What is about to be pasted.
pub(crate) struct Ghost {
    pub cells: Pattern,
    pub frame: Rect,
    /// The rule that came with the cells.
    pub rule: Rule,
    /// From the pointer, by the arrow keys.
    pub nudge: Point,
    /// The cells as they would be pasted, and the rule that they would be pasted under.
    pub converted: Option<(Pattern, Rule)>,
}

impl Ghost {
    pub(super) fn adapt_to(&mut self, rule: &Rule) {
        if self.converted.as_ref().is_none_or(|(_, converted_for)| converted_for != rule) {
            let cells = converted(&self.cells, &self.rule, &rule.standing_on(Topology::PLANE));
            self.converted = Some((cells, rule.clone()));
        }
    }
}

#[derive(Default)]
pub(crate) struct Viewport {
    pub camera: Camera,
    pub selection: Option<Rect>,
    pub ghost: Option<Ghost>,
    pub pointer: Option<Pixel>,
    /// What to frame, once the canvas has a size.
    pub to_show: Option<Framing>,
    /// The centre of symmetry on the infinite plane.
    pub symmetry_centre: Point,
    pub(super) gesture: Option<Gesture>,
    /// Finished strokes, until a frame includes their order.
    pub(super) drafts: Vec<(u64, Stroke)>,
}

impl Viewport {
    /// The same view of another world.
    pub(crate) fn alike(&self) -> Self {
        Self { camera: self.camera.clone(), symmetry_centre: self.symmetry_centre.clone(), ..Self::default() }
    }

    pub(crate) fn is_dragging(&self) -> bool {
        self.gesture.is_some()
    }

    /// Says whether there was a gesture to give up.
    pub(crate) fn abandon_gesture(&mut self) -> bool {
        self.gesture.take().is_some()
    }

    /// The pointer, or else the middle of the canvas.
    pub(crate) fn focus(&self) -> Pixel {
        self.pointer.unwrap_or(self.camera.middle())
    }

    pub(crate) fn pointed_cell(&self) -> Option<Point> {
        self.pointer.map(|pixel| self.camera.cell_at(pixel))
    }

    /// The selection, where it would be if it were dropped now.
    pub(crate) fn shown_selection(&self) -> Option<Rect> {
        match self.gesture.as_ref().map(|gesture| &gesture.action) {
            Some(Action::Move { by, .. }) => Some(self.selection.as_ref()?.translated(by)),
            _ => self.selection.clone(),
        }
    }

    /// The ghost's cells and frame, under the pointer or else in the middle of the canvas.
    pub(crate) fn placed_ghost(&self) -> Option<(Pattern, Rect)> {
        let ghost = self.ghost.as_ref()?;
        let middle = &self.camera.cell_at(self.focus()) + &ghost.nudge;
        let by = &middle - &ghost.frame.centre();
        // Any other move would turn the triangles upside down.
        let by = if self.camera.lattice.is_triangular() { by.evened() } else { by };
        let cells = ghost.converted.as_ref().map_or(&ghost.cells, |(cells, _)| cells);
        Some((cells.translated(&by), ghost.frame.translated(&by)))
    }

    /// Says whether the camera is still moving. `scale` is the pixels for a point.
    pub(super) fn move_camera(&mut self, frame: &Frame, follows: bool, scale: f64, seconds: f64) -> bool {
        let grid = frame.rule.topology();
        self.camera.lattice = frame.rule.look().lattice;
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
        let followed = frame.survey.bounds.as_ref().filter(|_| follows && self.gesture.is_none());
        followed.is_some_and(|bounds| self.camera.follow(bounds, seconds)) | self.camera.animate(seconds)
    }
}
