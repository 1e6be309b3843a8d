//! The selection, the clipboard, and the ghost of what is about to be pasted.

use super::command::Source;
use super::jobs::Kind;
use super::worker::order::Order;
use super::worker::rework::Rework;
use super::{Editor, Request};
use crate::format::{self, Format};
use crate::pattern::Turn;
pub(crate) use crate::simulation::PasteMode;
use crate::simulation::{Edit, Seed, Start, converted};
use crate::topology::Topology;
use crate::{BigInt, Pattern, Point, Rect, Rule, text};

pub(crate) struct Ghost {
    cells: Pattern,
    frame: Rect,
    /// The rule that came with the cells.
    rule: Rule,
    /// From the pointer, by the arrow keys.
    pub nudge: Point,
}

/// As much of a move as keeps `rect` on the grid.
pub(crate) fn kept_on_grid(rect: &Rect, by: &Point, grid: Topology) -> Point {
    let along = |by: &BigInt, first: &BigInt, end: &BigInt, corner: BigInt, side: u32| match side {
        0 => by.clone(),
        _ => by.clone().min(&corner + side - end).max(corner - first),
    };
    Point::new(
        along(&by.x, &rect.min.x, &rect.end.x, grid.corner().x, grid.width),
        along(&by.y, &rect.min.y, &rect.end.y, grid.corner().y, grid.height),
    )
}

impl Editor {
    pub(super) fn rework(&mut self, mut rework: Rework) {
        let grid = self.frame.rule.topology();
        let Some(rect) = self.selection.as_ref().and_then(|selection| grid.clip(selection)) else { return };
        if let Rework::Move(by) = &mut rework {
            *by = kept_on_grid(&rect, by, grid);
        }
        let moved = rework.moved(&rect);
        if grid.clip(&moved).as_ref() != Some(&moved) {
            return self.notify("the selection would reach beyond the grid if it were turned here");
        }
        self.selection = Some(moved);
        self.send_edit(Order::Rework(rect, rework));
    }

    pub(super) fn turn(&mut self, turn: Turn) {
        match &mut self.ghost {
            Some(ghost) => (ghost.cells, ghost.frame) = ghost.cells.turned_in(&ghost.frame, turn),
            None => self.rework(Rework::Turn(turn)),
        }
    }

    /// Selects the bounds of the cells in `region`, or of all cells.
    pub(super) fn select_live_cells(&mut self, region: Option<Rect>) {
        if region.is_none() && self.frame.serial == self.worker.sent {
            return self.selection = self.frame.survey.bounds.clone();
        }
        let snapshot = self.snapshot(region);
        self.spawn(
            Kind::Hidden,
            |_| Ok(snapshot()?.document.pattern.bounds()),
            |editor, bounds| editor.selection = bounds,
        );
    }

    /// Copies the selection, or else everything.
    pub(super) fn copy(&mut self, cuts: bool) {
        let region = self.selection.clone();
        let snapshot = self.ask_for_cells(move |reply| Order::Copy { region, cuts, reply });
        self.edit_order = if cuts { self.worker.sent } else { self.edit_order };
        let write = |_: &_| {
            let (mut document, mut rle) = (snapshot()?.document, Vec::new());
            document.rule = document.rule.on_the_plane();
            format::write(&document, Format::Rle, &mut rle)?;
            Ok((String::from_utf8(rle)?, document.pattern.population()))
        };
        self.spawn(Kind::Hidden, write, move |editor, (rle, cells)| {
            editor.requests.push(Request::Copy(rle));
            editor.notify(format!("{} {}", if cuts { "cut" } else { "copied" }, text::counted(cells, "cell")));
        });
    }

    pub(super) fn stamp(&mut self, source: Source) {
        let assumed = Some(self.frame.rule.on_the_plane());
        self.read(source, assumed, |editor, Start { seed, rule, .. }| match seed {
            Seed::Cells(cells) if !cells.is_empty() => {
                editor.ghost = cells.bounds().map(|frame| Ghost { cells, frame, rule, nudge: Point::default() })
            }
            _ => editor.notify("there are no live cells to paste"),
        });
    }

    /// The ghost's own rule on the present grid, if that is not the present rule.
    pub(crate) fn offered_rule(&self) -> Option<Rule> {
        let (own, present) = (&self.ghost.as_ref()?.rule, &self.frame.rule);
        let is_same = own.law_text() == present.law_text() || own.is_life() && present.is_life();
        own.on(present.topology()).ok().filter(|_| !is_same)
    }

    /// The ghost's cells and frame, under the pointer or else in the middle of the canvas.
    pub(crate) fn placed_ghost(&self) -> Option<(Pattern, Rect)> {
        let ghost = self.ghost.as_ref()?;
        let middle = &self.camera.cell_at(self.pointer.unwrap_or(self.camera.middle())) + &ghost.nudge;
        let by = &middle - &ghost.frame.centre();
        Some((ghost.cells.translated(&by), ghost.frame.translated(&by)))
    }

    pub(super) fn place_ghost(&mut self, repeats: bool) {
        let (Some((cells, frame)), Some(ghost)) = (self.placed_ghost(), &self.ghost) else { return };
        let kept = converted(&cells, &ghost.rule, &self.frame.rule);
        let lost = cells.population() - cells.clipped(self.frame.rule.topology()).population();
        if lost > 0_u8.into() {
            self.notify(format!("left out {} outside the grid", text::counted(lost, "cell")));
        }
        let cleared = if self.paste_mode == PasteMode::Copy { Pattern::solid(&frame) } else { Pattern::default() };
        self.send_edit(Order::Edit(Edit { cleared, cells: kept, cancels: self.paste_mode == PasteMode::Xor }));
        self.ghost.take_if(|_| !repeats);
        self.selection = None;
    }
}
