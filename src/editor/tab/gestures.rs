//! What pressing, dragging and releasing on the canvas do.

use super::selection::kept_on_grid;
use super::state::Tab;
use super::viewport::{Action, Gesture, Stroke};
use crate::editor::camera::Pixel;
use crate::editor::notices::Notices;
use crate::editor::selection_edit::SelectionEdit;
use crate::editor::symmetry::Symmetry;
use crate::editor::tools::{Button, Pen, Tool};
use crate::editor::worker::Order;
use crate::simulation::Edit;
use crate::{Pattern, Point, Rect};

impl Tab {
    /// The rectangle whose middle is the centre of symmetry.
    pub(crate) fn symmetry_frame(&self, symmetry: Symmetry) -> Rect {
        let frame = self.view.selection.clone().or(self.frame.rule.topology().rect());
        symmetry.frame(&frame.unwrap_or_else(|| Rect::sized(self.view.symmetry_centre.clone(), 1, 1)))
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
            (_, Tool::Picker) => return,
            (Button::Right, Tool::Select) => return self.view.selection = None,
            (_, Tool::Select) if self.view.selection.as_ref().is_some_and(|selection| selection.contains(&from)) => {
                Action::Move { from, by: Point::default(), cells: Pattern::default() }
            }
            (_, Tool::Select) => Action::Select { from, has_moved: false },
            _ => {
                let stroke = Stroke {
                    cells: Pattern::default(),
                    erases: button == Button::Right || pen.brush.tool == Tool::Eraser,
                };
                Action::Draw { brush: pen.brush, from, stroke }
            }
        };
        self.view.gesture = Some(Gesture { button, action });
        self.move_to(at, pen.symmetry);
    }

    pub(crate) fn move_to(&mut self, at: Pixel, symmetry: Symmetry) {
        let before = self.view.pointer.replace(at).unwrap_or(at);
        let (cell, frame) = (self.view.camera.cell_at(at), self.symmetry_frame(symmetry));
        match self.view.gesture.as_mut().map(|gesture| &mut gesture.action) {
            None => {}
            Some(Action::Pan) => self.pan([at[0] - before[0], at[1] - before[1]]),
            Some(Action::Draw { brush, from, stroke }) => {
                let cells = symmetry.spread(&brush.draw(from, &cell, self.view.camera.shift()), &frame);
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
                let cells = stroke.cells.clone();
                self.send_edit(Order::Edit(if stroke.erases {
                    Edit { cleared: cells, ..Edit::default() }
                } else {
                    Edit { cells, ..Edit::default() }
                }));
                self.view.drafts.push((self.worker.sent, stroke));
            }
            Some(Action::Move { by, .. }) if by != Point::default() => {
                self.edit_selection(SelectionEdit::Move(by), notices)
            }
            _ => {}
        }
    }
}
