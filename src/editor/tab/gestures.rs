//! What pressing, dragging and releasing on the canvas do.

use super::selection::kept_on_grid;
use super::state::Tab;
use super::viewport::{Action, Gesture, Stroke};
use crate::editor::camera::Pixel;
use crate::editor::flood::Flood;
use crate::editor::notices::Notices;
use crate::editor::selection_edit::SelectionEdit;
use crate::editor::symmetry::Symmetry;
use crate::editor::tools::{Button, Pen, Tool};
use crate::editor::worker::Order;
use crate::{Pattern, Point, Rect};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

impl Tab {
    /// Moves the centre of symmetry to the middle of the selection, or else of the grid. On the plane it goes to
    /// the middle of the view, unless it shows already and may stay.
    pub(crate) fn centre_symmetry(&mut self, may_stay: bool) {
        let (view, grid) = (&mut self.view, self.frame.rule.topology());
        match view.selection.clone().or(grid.rect()) {
            Some(rect) => view.symmetry_centre = rect.centre(),
            None if may_stay && view.camera.visible(0.0).contains(&view.symmetry_centre) => {}
            None => view.symmetry_centre = view.camera.cell_at(view.camera.middle()),
        }
    }

    /// It is held in by the selection that it begins in, or by a grid that is all in view or small.
    fn flood(&mut self, from: Point, state: u8, symmetry: Symmetry) {
        let (grid, visible) = (self.frame.rule.topology(), self.view.camera.visible(0.0));
        let whole = grid.rect().filter(|rect| visible.covers(rect) || grid.cell_count() <= 1 << 22);
        let wall = self.view.selection.clone().filter(|selection| selection.contains(&from)).or(whole);
        let (is_walled, symmetry) = (wall.is_some(), (symmetry, self.view.symmetry_centre.clone()));
        self.send_edit(Order::Flood(Flood { from, state, within: wall.unwrap_or(visible), is_walled, symmetry }));
    }

    pub(crate) fn pan(&mut self, by: Pixel) {
        self.modes.follows = false;
        self.view.camera.pan(by);
    }

    /// Where the cells of a selection that is being dragged are to be shown from.
    pub(crate) fn lifted_cells(&mut self) -> Option<&mut Pattern> {
        match &mut self.view.gesture.as_mut()?.action {
            Action::Move { cells, .. } => Some(cells),
            _ => None,
        }
    }

    /// Ends a gesture as if its button had been let go.
    pub(crate) fn let_go(&mut self, notices: &mut Notices) {
        if let Some(button) = self.view.gesture.as_ref().map(|gesture| gesture.button) {
            self.release(button, notices);
        }
        self.view.pointer = None;
    }

    /// With `repeats`, what is being pasted stays for another click.
    pub(crate) fn press(&mut self, at: Pixel, button: Button, repeats: bool, pen: Pen, notices: &mut Notices) {
        if self.view.gesture.is_some() {
            return;
        }
        self.view.pointer = Some(at);
        let from = self.view.camera.cell_at(at);
        let action = match (button, pen.brush.tool) {
            (Button::Left, _) if self.view.ghost.is_some() => {
                return self.place_ghost(repeats, pen.paste_mode, notices);
            }
            (Button::Right, _) if self.view.ghost.take().is_some() => return,
            (Button::Middle, _) | (_, Tool::Pan) => Action::Pan,
            (_, Tool::Picker) | (Button::Right, Tool::Label) => return,
            (_, Tool::Label) => return self.view.labelled = Some(from),
            (Button::Right, Tool::Ruler) => return self.view.ruler = None,
            (_, Tool::Ruler) => {
                self.view.ruler = Some([from.clone(), from]);
                Action::Measure
            }
            (Button::Right, Tool::Fill) => return self.flood(from, 0, pen.symmetry),
            (_, Tool::Fill) => return self.flood(from, pen.brush.state, pen.symmetry),
            (Button::Right, Tool::Select) => return self.view.selection = None,
            (_, Tool::Select) if self.view.selection.as_ref().is_some_and(|selection| selection.contains(&from)) => {
                Action::Move { from, by: Point::default(), cells: Pattern::default() }
            }
            (_, Tool::Select) => Action::Select { from, has_moved: false },
            _ => {
                let erases = Arc::new(AtomicBool::new(button == Button::Right || pen.brush.tool == Tool::Eraser));
                // From further out, nobody can tell which cell they have hit.
                if (button, pen.brush.tool) == (Button::Left, Tool::Pencil) && self.view.camera.shift() == 0 {
                    self.worker.send(Order::Probe(from.clone(), pen.brush.state, erases.clone()));
                }
                let stroke = Stroke { cells: Pattern::default(), erases };
                Action::Draw { brush: pen.brush, from, stroke }
            }
        };
        self.view.gesture = Some(Gesture { button, action });
        self.move_to(at, pen.symmetry);
    }

    pub(crate) fn move_to(&mut self, at: Pixel, symmetry: Symmetry) {
        let before = self.view.pointer.replace(at).unwrap_or(at);
        let (cell, centre) = (self.view.camera.cell_at(at), self.view.symmetry_centre.clone());
        if let Some(ghost) = self.view.ghost.as_mut().filter(|ghost| !ghost.is_pinned) {
            ghost.hover = Some(cell.clone());
        }
        match self.view.gesture.as_mut().map(|gesture| &mut gesture.action) {
            None => {}
            Some(Action::Measure) => self.view.ruler.iter_mut().for_each(|ends| ends[1] = cell.clone()),
            Some(Action::Pan) => self.pan([at[0] - before[0], at[1] - before[1]]),
            Some(Action::Draw { brush, from, stroke }) => {
                let cells = symmetry.spread(&brush.draw(from, &cell, self.view.camera.shift()), &centre);
                if brush.tool.is_freehand() {
                    (stroke.cells, *from) = (stroke.cells.overlaid(&cells), cell);
                } else {
                    stroke.cells = cells;
                }
            }
            Some(Action::Select { from, has_moved }) => {
                *has_moved |= at != before;
                self.view.selection =
                    self.frame.rule.topology().clip(&Rect::spanning(from, &cell)).filter(|_| *has_moved);
            }
            Some(Action::Move { from, by, .. }) => {
                let wanted = &cell - from;
                *by =
                    self.view.selection.as_ref().map_or(wanted.clone(), |selection| {
                        kept_on_grid(selection, &wanted, self.frame.rule.topology())
                    });
            }
        }
    }

    pub(crate) fn release(&mut self, button: Button, notices: &mut Notices) {
        match self.view.gesture.take_if(|gesture| gesture.button == button).map(|gesture| gesture.action) {
            Some(Action::Draw { stroke, .. }) => {
                self.send_edit(Order::Stroke(stroke.cells.clone(), stroke.erases.clone()));
                self.view.drafts.push((self.worker.sent, stroke));
            }
            Some(Action::Move { by, .. }) if by != Point::default() => {
                self.edit_selection(SelectionEdit::Move(by), notices)
            }
            _ => {}
        }
    }
}
