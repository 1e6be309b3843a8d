//! How a world is being viewed and edited: the camera, the selection, the ghost and the gesture in progress.

use super::ghost::Ghost;
use crate::editing::camera::{Camera, Pixel};
use crate::editing::selection::{Combination, Selection};
use crate::editing::tools::{Brush, Button};
use crate::editor::view_history::ViewHistory;
use crate::editor::worker::Frame;
use crate::format::viewer::{Place, Viewpoint};
use crate::rule::{Period, Rule};
use crate::{Pattern, Point, Rect};
use num_traits::Signed;
use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Instant;

/// Sizes of a cell in points: in the opening soup, on an empty plane, and the largest after fitting.
const CLOSE_CELL: f64 = 6.0;
const BLANK_CELL: f64 = 14.0;
const LARGEST_FITTED_CELL: f64 = 28.0;

pub(crate) enum CameraMove {
    Close,
    /// Shows a new world whose cells have these bounds: its whole grid, or else the cells with room to grow.
    Whole(Option<Rect>),
    Exactly(Option<Rect>),
    View(Viewpoint),
    /// Moves smoothly until the whole grid shows.
    AnimateToGrid,
    /// Moves smoothly to an edge of this rectangle, unless one is in view.
    AnimateToEdge(Rect),
}

#[derive(Clone)]
pub(super) struct Stroke {
    pub cells: Pattern,
    /// Whether the stroke erases. The worker may set this a moment after the stroke has begun.
    pub erases: Arc<AtomicBool>,
}

pub(super) struct Gesture {
    pub button: Button,
    pub kind: GestureKind,
}

pub(super) enum GestureKind {
    /// `from` is the last cell of a freehand stroke, or the first of a shape.
    Draw {
        brush: Brush,
        from: Point,
        /// The cells that have not been sent to the world yet.
        stroke: Stroke,
        /// Present while the stroke is painted into a running world: the parts that were drawn last.
        live_parts: Option<VecDeque<Pattern>>,
    },
    /// `before` is the selection that the rectangle is combined with.
    Select {
        from: Point,
        has_moved: bool,
        before: Option<Selection>,
        combination: Combination,
    },
    Lasso {
        path: Vec<Point>,
        combination: Combination,
    },
    /// The selection is being dragged. `cells` are only drawn, and a job fills them in a moment after the drag begins.
    Move {
        from: Point,
        by: Point,
        cells: Pattern,
    },
    Pan,
    Measure,
}

/// The selection after its last move or turn.
pub(super) struct MovedSelection {
    pub selection: Selection,
    /// How far it has come since it was made.
    pub by: Point,
    /// The numbers of the labels that it carries. It passes over the others.
    pub labels: Vec<usize>,
}

#[derive(Default)]
pub(crate) struct Viewport {
    pub camera: Camera,
    pub selection: Option<Selection>,
    pub ghost: Option<Ghost>,
    pub pointer: Option<Pixel>,
    /// Where the camera moves next, once the canvas has a size.
    pub next_camera_move: Option<CameraMove>,
    /// The centre of symmetry for soups, guides and strokes.
    pub symmetry_centre: Point,
    pub ruler: Option<[Point; 2]>,
    /// Where a label is being typed.
    pub labelled: Option<Point>,
    pub history: ViewHistory,
    /// The period of the rule, which limits how a ghost may move.
    pub period: Period,
    pub(super) moved: Option<MovedSelection>,
    pub(super) gesture: Option<Gesture>,
    /// Strokes that have been sent to the worker, with the numbers of their orders. Each is drawn until a frame
    /// includes it.
    pub(super) drafts: Vec<(u64, Stroke)>,
}

impl Viewport {
    /// Returns a viewport with the same camera, for another world.
    pub(crate) fn for_another_world(&self) -> Self {
        Self { camera: self.camera.clone(), symmetry_centre: self.symmetry_centre.clone(), ..Self::default() }
    }

    pub(super) fn adopt_rule(&mut self, rule: &Rule) {
        self.camera.lattice = rule.look().lattice;
        self.period = rule.period();
    }

    pub(crate) fn is_dragging(&self) -> bool {
        self.gesture.is_some()
    }

    /// Returns whether a stroke is going into a running world as it is drawn.
    pub(crate) fn is_painting_live(&self) -> bool {
        matches!(self.gesture, Some(Gesture { kind: GestureKind::Draw { live_parts: Some(_), .. }, .. }))
    }

    /// Cancels the gesture in progress, and returns whether there was one.
    pub(crate) fn abandon_gesture(&mut self) -> bool {
        self.gesture.take().is_some()
    }

    /// Returns the point to zoom about: the pointer, or else the middle of the canvas.
    pub(crate) fn focus(&self) -> Pixel {
        self.pointer.unwrap_or(self.camera.middle())
    }

    pub(crate) fn pointed_cell(&self) -> Option<Point> {
        self.pointer.map(|pixel| self.camera.cell_at(pixel))
    }

    /// Returns where the selection would be if it were dropped now.
    pub(crate) fn shown_selection(&self) -> Option<Selection> {
        match self.gesture.as_ref().map(|gesture| &gesture.kind) {
            Some(GestureKind::Move { by, .. }) => Some(self.selection.as_ref()?.translated(by)),
            _ => self.selection.clone(),
        }
    }

    /// Returns how far the selection has been moved since it was made.
    pub(crate) fn selection_moved(&self) -> Point {
        self.last_move().map(|moved| moved.by.clone()).unwrap_or_default()
    }

    pub(super) fn last_move(&self) -> Option<&MovedSelection> {
        self.moved.as_ref().filter(|moved| self.selection.as_ref() == Some(&moved.selection))
    }

    /// Returns the path of the lasso while it is being drawn.
    pub(crate) fn lasso(&self) -> Option<&[Point]> {
        match &self.gesture.as_ref()?.kind {
            GestureKind::Lasso { path, .. } => Some(path),
            _ => None,
        }
    }

    /// Returns the cell that the ghost is centred on: the pointer's, or else the middle of the canvas.
    pub(crate) fn ghost_middle(&self) -> Option<Point> {
        let ghost = self.ghost.as_ref()?;
        let pointed = self.pointed_cell().filter(|_| !ghost.is_pinned).or(ghost.hover.clone());
        Some(&pointed.unwrap_or_else(|| self.camera.cell_at(self.camera.middle())) + &ghost.nudge)
    }

    /// Returns the move that takes the ghost's cells to its middle.
    pub(crate) fn ghost_offset(&self) -> Option<Point> {
        let ghost = self.ghost.as_ref()?;
        let middle = self.ghost_middle()?;
        Some(self.period.lengthened_move(&(&middle - &ghost.frame.centre())))
    }

    pub(crate) fn ghost_corner(&self) -> Option<Point> {
        let ghost = self.ghost.as_ref()?;
        match &ghost.aimed {
            Some(cells) => Some(cells.bounds()?.min),
            None => Some(&ghost.frame.min + &self.ghost_offset()?),
        }
    }

    /// Returns the cells that placing the ghost removes, besides those that the paste mode does.
    pub(crate) fn cells_in_the_way(&self) -> Pattern {
        self.ghost.as_ref().map(|ghost| ghost.in_the_way.clone()).unwrap_or_default()
    }

    /// Returns the ghost's cells where they would be pasted, and a rectangle around them.
    pub(crate) fn placed_ghost(&self) -> Option<(Pattern, Rect)> {
        let ghost = self.ghost.as_ref()?;
        if let Some(cells) = &ghost.aimed {
            return Some((cells.clone(), cells.bounds()?));
        }
        let by = self.ghost_offset()?;
        let frame = ghost.shown.bounds().filter(|_| ghost.age > 0).unwrap_or(ghost.frame.clone());
        Some((ghost.shown.translated(&by), frame.translated(&by)))
    }

    fn glide_to_edge(&mut self, grid: &Rect, display_scale: f64) {
        /// The share of the canvas that a whole grid takes, which leaves room for the copies beyond its edges.
        const GRID_SHARE: f64 = 0.8;
        /// If the whole grid would have smaller cells than this, in points, the view keeps its zoom and shows a single
        /// edge.
        const SMALLEST_CELL: f64 = 2.0;
        /// How far the edge comes to lie from the middle of the canvas, as a share of the canvas.
        const EDGE_OFFSET: f64 = 0.2;
        let visible = self.camera.visible(-20.0 * display_scale);
        if !grid.covers(&visible) && grid.intersection(&visible).is_some() {
            return;
        }
        let whole_grid_scale = GRID_SHARE * self.camera.scale_for(grid);
        if whole_grid_scale >= SMALLEST_CELL * display_scale {
            self.camera.animate_to(|camera| camera.fit(grid, whole_grid_scale));
            return;
        }
        let middle = self.camera.cell_at(self.camera.middle());
        let x = middle.x.clone().clamp(grid.min.x.clone(), grid.end.x.clone());
        let y = middle.y.clone().clamp(grid.min.y.clone(), grid.end.y.clone());
        let edges = [
            (Point::new(grid.end.x.clone(), y.clone()), [1.0, 0.0]),
            (Point::new(grid.min.x.clone(), y), [-1.0, 0.0]),
            (Point::new(x.clone(), grid.end.y.clone()), [0.0, 1.0]),
            (Point::new(x, grid.min.y.clone()), [0.0, -1.0]),
        ];
        let distance = |cell: &Point| (&cell.x - &middle.x).abs() + (&cell.y - &middle.y).abs();
        let Some((cell, outward)) = edges.into_iter().min_by_key(|(cell, _)| distance(cell)) else { return };
        self.camera.animate_to(|camera| {
            camera.look_at(&Place { cell, offset: [0.0; 2] });
            camera.pan([0, 1].map(|axis| EDGE_OFFSET * outward[axis] * camera.size[axis]));
        });
    }

    /// Moves the camera for one frame, and returns whether it is still moving. `scale` is the number of pixels in a
    /// point.
    pub(super) fn move_camera(&mut self, frame: &Frame, follows: bool, scale: f64, seconds: f64) -> bool {
        let grid = frame.rule.topology();
        self.adopt_rule(&frame.rule);
        let origin = Rect::sized(Default::default(), 1, 1);
        if self.next_camera_move.is_some() {
            self.history.expect_jump();
        }
        match self.next_camera_move.take() {
            None => {}
            Some(CameraMove::View(view)) => {
                match view.scale {
                    Some(points) => self.camera.set_scale(points * scale),
                    None => self.camera.fit(frame.survey.bounds.as_ref().unwrap_or(&origin), BLANK_CELL * scale),
                }
                self.camera.look_at(&view.middle);
            }
            Some(CameraMove::AnimateToGrid) => {
                if let Some(grid) = grid.rect() {
                    self.camera.animate_to(|camera| camera.fit(&grid, LARGEST_FITTED_CELL * scale));
                }
            }
            Some(CameraMove::AnimateToEdge(grid)) => self.glide_to_edge(&grid, scale),
            Some(CameraMove::Close) => self.camera.fit(&origin, (CLOSE_CELL * scale).round()),
            Some(CameraMove::Exactly(rect)) => self.camera.fit(&rect.unwrap_or(origin), LARGEST_FITTED_CELL * scale),
            Some(CameraMove::Whole(bounds)) => {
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
        let is_moving =
            followed.is_some_and(|bounds| self.camera.follow(bounds, seconds)) | self.camera.animate(seconds);
        self.history.observe(self.camera.viewpoint(scale), Instant::now());
        is_moving
    }
}
