//! What pressing, dragging and releasing on the canvas do.

use super::Editor;
use super::camera::Pixel;
use super::jobs::Kind;
use super::tools::{Brush, Tool};
use super::worker::order::Order;
use super::worker::rework::Rework;
use crate::simulation::Edit;
use crate::{Pattern, Point, Rect};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Button {
    Left,
    Right,
    Middle,
}

#[derive(Clone)]
pub(super) struct Stroke {
    pub cells: Pattern,
    pub erases: bool,
}

pub(super) struct Gesture {
    button: Button,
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

impl Editor {
    pub(crate) fn brush(&self) -> Brush {
        Brush { tool: self.tool, size: self.settings.brush_size, state: self.drawn_state }
    }

    pub(crate) fn is_dragging(&self) -> bool {
        self.gesture.is_some()
    }

    /// The rectangle whose middle is the centre of symmetry.
    pub(crate) fn symmetry_frame(&self) -> Rect {
        let frame = self.selection.clone().or(self.frame.rule.topology().rect());
        self.symmetry.frame(frame.as_ref().unwrap_or(&self.symmetry_frame))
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

    pub(crate) fn pan(&mut self, by: Pixel) {
        self.modes.follows = false;
        self.camera.pan(by);
    }

    /// With `repeats`, what is being pasted stays for another click.
    pub(crate) fn press(&mut self, at: Pixel, button: Button, repeats: bool) {
        if self.gesture.is_some() {
            return;
        }
        self.pointer = Some(at);
        let from = self.camera.cell_at(at);
        let action = match (button, self.tool) {
            (Button::Left, _) if self.ghost.is_some() => return self.place_ghost(repeats),
            (Button::Right, _) if self.ghost.take().is_some() => return,
            (Button::Middle, _) | (_, Tool::Pan) => Action::Pan,
            (Button::Right, Tool::Select) => return self.selection = None,
            (_, Tool::Select) if self.selection.as_ref().is_some_and(|selection| selection.contains(&from)) => {
                self.lift_selection();
                Action::Move { from, by: Point::default(), cells: Pattern::default() }
            }
            (_, Tool::Select) => Action::Select { from, has_moved: false },
            _ => {
                let stroke =
                    Stroke { cells: Pattern::default(), erases: button == Button::Right || self.tool == Tool::Eraser };
                Action::Draw { brush: self.brush(), from, stroke }
            }
        };
        self.gesture = Some(Gesture { button, action });
        self.move_to(at);
    }

    fn lift_selection(&mut self) {
        let snapshot = self.snapshot(self.selection.clone());
        self.spawn(
            Kind::Hidden,
            |_| snapshot(),
            |editor, lifted| {
                if let Some(Gesture { action: Action::Move { cells, .. }, .. }) = &mut editor.gesture {
                    *cells = lifted.document.pattern;
                }
            },
        );
    }

    pub(crate) fn move_to(&mut self, at: Pixel) {
        let before = self.pointer.replace(at).unwrap_or(at);
        let (cell, frame) = (self.camera.cell_at(at), self.symmetry_frame());
        match self.gesture.as_mut().map(|gesture| &mut gesture.action) {
            None => {}
            Some(Action::Pan) => self.pan([at[0] - before[0], at[1] - before[1]]),
            Some(Action::Draw { brush, from, stroke }) => {
                let cells = self.symmetry.spread(&brush.draw(from, &cell, self.camera.shift()), &frame);
                if brush.tool.is_freehand() {
                    (stroke.cells, *from) = (stroke.cells.overlaid(&cells), cell);
                } else {
                    stroke.cells = cells;
                }
            }
            Some(Action::Select { from, has_moved }) => {
                *has_moved |= at != before;
                self.selection = self.frame.rule.topology().clip(&Rect::spanning(from, &cell)).filter(|_| *has_moved);
            }
            Some(Action::Move { from, by, .. }) => {
                let wanted = &cell - from;
                *by = self.selection.as_ref().map_or(wanted.clone(), |selection| {
                    super::selection::kept_on_grid(selection, &wanted, self.frame.rule.topology())
                });
            }
        }
    }

    pub(crate) fn release(&mut self, button: Button) {
        match self.gesture.take_if(|gesture| gesture.button == button).map(|gesture| gesture.action) {
            Some(Action::Draw { stroke, .. }) => {
                let cells = stroke.cells.clone();
                self.send_edit(Order::Edit(if stroke.erases {
                    Edit { cleared: cells, ..Edit::default() }
                } else {
                    Edit { cells, ..Edit::default() }
                }));
                self.drafts.push((self.worker.sent, stroke));
            }
            Some(Action::Move { by, .. }) if by != Point::default() => self.rework(Rework::Move(by)),
            _ => {}
        }
    }
}
