//! What pressing, dragging and releasing on the canvas do.

use super::selection::kept_on_grid;
use super::state::Tab;
use super::viewport::{Gesture, GestureKind, Stroke};
use crate::editing::camera::Pixel;
use crate::editing::selection::{Combination, Selection};
use crate::editing::selection_edit::SelectionEdit;
use crate::editing::symmetry::Symmetry;
use crate::editing::tools::{Button, Pen, Tool};
use crate::editor::flood::Flood;
use crate::editor::notices::Notices;
use crate::editor::worker::Order;
use crate::{Pattern, Point, Rect};
use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

/// A lone cell dies at once, so a slow brush would leave nothing behind in a running world. Each move therefore
/// paints this many of the latest parts of the stroke.
const REPAINTED_PARTS: usize = 4;

impl Tab {
    /// Moves the centre of symmetry to the middle of the selection, or else of the grid. On the plane it moves to the
    /// middle of the view. With `may_stay`, a centre that is already in view is not moved.
    pub(crate) fn centre_symmetry(&mut self, may_stay: bool) {
        let view = &mut self.view;
        let grid = self.frame.rule.topology();
        match view.selection.as_ref().map(|selection| selection.bounds().clone()).or(grid.rect()) {
            Some(rect) => view.symmetry_centre = rect.centre(),
            None if may_stay && view.camera.visible(0.0).contains(&view.symmetry_centre) => {}
            None => view.symmetry_centre = view.camera.cell_at(view.camera.middle()),
        }
    }

    /// Starts a flood fill. It stops at the edge of the selection that it begins in, or of a grid that is small or
    /// wholly in view.
    fn flood(&mut self, from: Point, state: u8, symmetry: Symmetry) {
        let grid = self.frame.rule.topology();
        let visible = self.view.camera.visible(0.0);
        let whole = grid.rect().filter(|rect| visible.covers(rect) || grid.cell_count() <= 1 << 22);
        let wall =
            self.view.selection.clone().filter(|selection| selection.contains(&from)).or(whole.map(Selection::from));
        let is_walled = wall.is_some();
        let symmetry = (symmetry, self.view.symmetry_centre.clone());
        self.send_edit(Order::Flood(Flood {
            from,
            state,
            within: wall.unwrap_or(visible.into()),
            is_walled,
            symmetry,
        }));
    }

    pub(crate) fn pan(&mut self, by: Pixel) {
        self.modes.follows = false;
        self.view.camera.pan(by);
    }

    /// Returns the cells that are drawn for a selection while it is being dragged.
    pub(crate) fn lifted_cells(&mut self) -> Option<&mut Pattern> {
        match &mut self.view.gesture.as_mut()?.kind {
            GestureKind::Move { cells, .. } => Some(cells),
            _ => None,
        }
    }

    /// Ends a gesture as if its button had been let go.
    pub(crate) fn end_gesture(&mut self, notices: &mut Notices) {
        if let Some(button) = self.view.gesture.as_ref().map(|gesture| gesture.button) {
            self.release(button, notices);
        }
        self.view.pointer = None;
    }

    /// Begins a gesture. With Shift, a pasted pattern stays for another click, and a stroke is not applied until its
    /// release.
    pub(crate) fn press(&mut self, at: Pixel, button: Button, is_shift_held: bool, pen: Pen, notices: &mut Notices) {
        if self.view.gesture.is_some() {
            return;
        }
        self.view.pointer = Some(at);
        let from = self.view.camera.cell_at(at);
        let kind = match (button, pen.brush.tool) {
            (Button::Left, _) if self.view.ghost.is_some() => {
                return self.place_ghost(is_shift_held, pen.paste_mode, notices);
            }
            (Button::Right, _) if self.view.ghost.take().is_some() => return,
            (Button::Middle, _) | (_, Tool::Pan) => GestureKind::Pan,
            (_, Tool::Picker) | (Button::Right, Tool::Label) => return,
            (_, Tool::Label) => return self.view.labelled = Some(from),
            (Button::Right, Tool::Ruler) => return self.view.ruler = None,
            (_, Tool::Ruler) => {
                self.view.ruler = Some([from.clone(), from]);
                GestureKind::Measure
            }
            (Button::Right, Tool::Fill) => return self.flood(from, 0, pen.symmetry),
            (_, Tool::Fill) => return self.flood(from, pen.brush.state, pen.symmetry),
            (Button::Right, Tool::Select | Tool::Lasso) => return self.view.selection = None,
            (_, Tool::Select | Tool::Lasso)
                if self.view.selection.as_ref().is_some_and(|selection| selection.contains(&from)) =>
            {
                GestureKind::Move { from, by: Point::default(), cells: Pattern::default() }
            }
            (_, Tool::Select | Tool::Lasso) => return self.begin_selecting(at, pen.brush.tool, Combination::Replace),
            _ => {
                let erases = Arc::new(AtomicBool::new(button == Button::Right || pen.brush.tool == Tool::Eraser));
                let is_live = pen.is_world_running && pen.brush.tool.is_freehand() && !is_shift_held;
                // A pencil stroke that begins on a live cell erases, but only if the user can see which cell they have
                // hit.
                let is_aimed = !is_live && self.view.camera.shift() == 0;
                if (button, pen.brush.tool) == (Button::Left, Tool::Pencil) && is_aimed {
                    self.worker.send(Order::DecideIfStrokeErases(from.clone(), pen.brush.state, erases.clone()));
                }
                let stroke = Stroke { cells: Pattern::default(), erases };
                GestureKind::Draw { brush: pen.brush, from, stroke, live_parts: is_live.then(VecDeque::new) }
            }
        };
        self.view.gesture = Some(Gesture { button, kind });
        self.move_to(at, pen.symmetry);
    }

    /// Begins a drag of the left button that draws a rectangle or a lasso.
    pub(crate) fn begin_selecting(&mut self, at: Pixel, tool: Tool, combination: Combination) {
        if self.view.gesture.is_some() {
            return;
        }
        self.view.pointer = Some(at);
        self.view.selection = combination.of(self.view.selection.as_ref(), None);
        let from = self.view.camera.cell_at(at);
        let kind = match tool {
            Tool::Lasso => GestureKind::Lasso { path: vec![from], combination },
            _ => GestureKind::Select { from, has_moved: false, before: self.view.selection.clone(), combination },
        };
        self.view.gesture = Some(Gesture { button: Button::Left, kind });
    }

    pub(crate) fn move_to(&mut self, at: Pixel, symmetry: Symmetry) {
        let before = self.view.pointer.replace(at).unwrap_or(at);
        let cell = self.view.camera.cell_at(at);
        let centre = self.view.symmetry_centre.clone();
        if let Some(ghost) = self.view.ghost.as_mut().filter(|ghost| !ghost.is_pinned) {
            ghost.hover = Some(cell.clone());
        }
        match self.view.gesture.as_mut().map(|gesture| &mut gesture.kind) {
            None => {}
            Some(GestureKind::Measure) => {
                if let Some(ends) = &mut self.view.ruler {
                    ends[1] = cell.clone();
                }
            }
            Some(GestureKind::Pan) => self.pan([at[0] - before[0], at[1] - before[1]]),
            Some(GestureKind::Draw { from, live_parts: Some(parts), .. }) if *from == cell && !parts.is_empty() => {}
            Some(GestureKind::Draw { brush, from, stroke, live_parts }) => {
                let mut cells = symmetry.spread(&brush.draw(from, &cell, self.view.camera.shift()), &centre);
                if let Some(parts) = live_parts {
                    parts.truncate(REPAINTED_PARTS - 1);
                    parts.push_front(cells.clone());
                    cells = parts.iter().fold(cells, |all, part| all.overlaid(part));
                }
                if brush.tool.is_freehand() {
                    stroke.cells = stroke.cells.overlaid(&cells);
                    *from = cell;
                } else {
                    stroke.cells = cells;
                }
            }
            Some(GestureKind::Select { from, has_moved, before: old, combination }) => {
                *has_moved |= at != before;
                let rect = self.frame.rule.topology().clip(&Rect::spanning(from, &cell)).filter(|_| *has_moved);
                self.view.selection = combination.of(old.as_ref(), rect.map(Selection::from));
            }
            Some(GestureKind::Lasso { path, .. }) if path.last() == Some(&cell) => {}
            Some(GestureKind::Lasso { path, .. }) => path.push(cell),
            Some(GestureKind::Move { from, by, .. }) => {
                let wanted = &cell - from;
                *by = self.view.selection.as_ref().map_or(wanted.clone(), |selection| {
                    kept_on_grid(selection.bounds(), &wanted, self.frame.rule.topology())
                });
            }
        }
    }

    fn send_stroke(&mut self, stroke: Stroke, is_live: bool) {
        self.send_edit(Order::Stroke { cells: stroke.cells.clone(), erases: stroke.erases.clone(), is_live });
        self.view.drafts.push((self.worker.sent, stroke));
    }

    /// Sends what the brush has painted into a running world since the last call. It waits until the world has
    /// taken the last part, so that the history gets at most one edit for each frame.
    pub(in crate::editor) fn send_live_paint(&mut self) {
        if self.is_working() {
            return;
        }
        if let Some(Gesture { kind: GestureKind::Draw { stroke, live_parts: Some(_), .. }, .. }) =
            &mut self.view.gesture
            && !stroke.cells.is_empty()
        {
            let part = Stroke { cells: std::mem::take(&mut stroke.cells), erases: stroke.erases.clone() };
            self.send_stroke(part, true);
        }
    }

    pub(crate) fn release(&mut self, button: Button, notices: &mut Notices) {
        match self.view.gesture.take_if(|gesture| gesture.button == button).map(|gesture| gesture.kind) {
            Some(GestureKind::Draw { stroke, .. }) => self.send_stroke(stroke, false),
            Some(GestureKind::Move { by, .. }) if by != Point::default() => {
                self.edit_selection(SelectionEdit::Move(by), notices)
            }
            Some(GestureKind::Lasso { path, combination }) if path.len() > 1 => {
                let enclosed = Selection::enclosed_by(&path, self.view.camera.shift());
                let enclosed = enclosed.and_then(|enclosed| enclosed.clipped(self.frame.rule.topology()));
                self.view.selection = combination.of(self.view.selection.as_ref(), enclosed);
            }
            _ => {}
        }
    }
}
