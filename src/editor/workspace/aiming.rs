//! Helps to aim a ghost: finds the lanes, snaps an eater or a reflector to one, and tries every placement.

use super::state::Workspace;
use crate::construction::{Lanes, PlacementSearch, Snap};
use crate::editing::selection::Selection;
use crate::editor::jobs::JobPurpose;
use crate::editor::lookahead::{Placements, WorldKey};
use crate::format::Document;
use crate::{Pattern, Point, Rect};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// The lanes are found in the view and this many cells around it, rounded out to multiples of the same number. So a
/// gun just outside the view is included, and a small move of the view needs no new search.
const LANE_MARGIN_BITS: u32 = 8;
/// The lanes of a running world are found again at most this often.
const LANE_INTERVAL: Duration = Duration::from_millis(500);
/// A ghost snaps to a lane within this many cells of the pointer, or this many points if that is more.
const SNAP_CELLS: f64 = 8.0;
const SNAP_POINTS: f64 = 24.0;
/// Without a selection, the placements are tried in a square of this side around the ghost.
const DEFAULT_AREA_SIDE: i64 = 24;

impl Workspace {
    /// Returns whether the ghost is an eater or a reflector that is looking for a lane.
    pub(crate) fn is_snapping(&self) -> bool {
        let ghost = self.tab().view.ghost.as_ref();
        self.toolbox.snaps && ghost.is_some_and(|ghost| ghost.device.is_some() && !ghost.is_pinned)
    }

    pub(super) fn find_lanes(&mut self) {
        let is_wanted = self.toolbox.shows_lanes || self.is_snapping();
        let is_recent = self.lookahead.lanes_asked_at.is_some_and(|time| time.elapsed() < LANE_INTERVAL);
        if is_wanted && is_recent && self.is_running() {
            return;
        }
        let wanted = is_wanted.then(|| {
            let visible = self.tab().view.camera.visible(0.0);
            let rounded = |cell: &Point, steps: i64| {
                let [x, y] = [&cell.x, &cell.y].map(|at| ((at >> LANE_MARGIN_BITS) + steps) << LANE_MARGIN_BITS);
                Point::new(x, y)
            };
            (self.world_key(), Rect { min: rounded(&visible.min, -1), end: rounded(&visible.end, 2) })
        });
        self.spawn_if_request_changed(
            JobPurpose::FindingLanes,
            |lookahead| &mut lookahead.lanes,
            wanted,
            |workspace, (_, region)| {
                workspace.lookahead.lanes_asked_at = Some(Instant::now());
                let options = workspace.job_options();
                let snapshot = workspace.tab_mut().snapshot(Some(region));
                move |progress: &_| Ok(Lanes::find(&snapshot()?.document, &options, progress)?)
            },
        );
    }

    pub(super) fn find_lanes_of_ghost(&mut self) {
        let tab = self.tab();
        let ghost = tab.view.ghost.as_ref().filter(|_| self.toolbox.shows_lanes);
        let wanted = ghost.map(|ghost| (ghost.shown.clone(), tab.frame.rule.without_edges()));
        self.spawn_if_request_changed(
            JobPurpose::FindingLanesOfGhost,
            |lookahead| &mut lookahead.ghost_lanes,
            wanted,
            |workspace, (cells, rule)| {
                let options = workspace.job_options();
                move |progress: &_| Ok(Lanes::find(&Document::new(cells, rule), &options, progress)?)
            },
        );
    }

    /// Finds where the spaceships would go if the aimed ghost were placed, so that a reflector shows its way out.
    pub(super) fn find_lanes_with_aimed_ghost(&mut self) {
        let region = self.lookahead.lanes.request.as_ref().map(|(_, region)| region.clone());
        let aimed = self.tab().view.ghost.as_ref().and_then(|ghost| ghost.aimed.clone());
        self.spawn_if_request_changed(
            JobPurpose::FindingLanesWithGhost,
            |lookahead| &mut lookahead.aimed_lanes,
            aimed.filter(|_| region.is_some() && !self.is_running()),
            |workspace, cells| {
                let options = workspace.job_options();
                let in_the_way = workspace.tab().view.cells_in_the_way();
                let snapshot = workspace.tab_mut().snapshot(region);
                move |progress: &_| {
                    let mut document = snapshot()?.document;
                    document.pattern = document.pattern.without(&in_the_way).overlaid(&cells);
                    Ok(Lanes::find(&document, &options, progress)?)
                }
            },
        );
    }

    /// Returns the lanes that the world would have with the ghost where it is aimed now.
    pub(crate) fn lanes_with_aimed_ghost(&self) -> Option<&Lanes> {
        let aimed = self.tab().view.ghost.as_ref()?.aimed.as_ref()?;
        self.lookahead.aimed_lanes.found(|cells| cells == aimed)?.ok()
    }

    /// Returns the lanes around the active tab's view, or the reason why they cannot be found.
    pub(crate) fn lanes(&self) -> Option<Result<&Lanes, &str>> {
        self.lookahead.lanes.found(|(world, _)| world.tab == self.active)
    }

    /// Returns the lanes of the ghost's own spaceships, and how far they must be moved to lie where the ghost is.
    pub(crate) fn lanes_of_ghost(&self) -> Option<(&Lanes, Point)> {
        let view = &self.tab().view;
        let ghost = view.ghost.as_ref().filter(|ghost| ghost.aimed.is_none())?;
        let lanes = self.lookahead.ghost_lanes.found(|(cells, _)| *cells == ghost.shown)?.ok()?;
        Some((lanes, view.ghost_offset()?))
    }

    /// Puts the ghost on the placement that is pointed at in the gallery, or else on a lane near the pointer.
    pub(super) fn aim_ghost(&mut self) {
        let (aimed, in_the_way) = match self.placements().and_then(|placements| placements.shown.clone()) {
            Some(cells) => (Some(cells), None),
            None => self.snapped_ghost().map(|snap| (snap.cells, snap.in_the_way)).unzip(),
        };
        // In a running world the spaceships have moved on since they were seen.
        let is_present =
            !self.is_running() && self.lookahead.lanes.found(|(world, _)| *world == self.world_key()).is_some();
        if let Some(ghost) = &mut self.tab_mut().view.ghost {
            ghost.aimed = aimed;
            ghost.in_the_way = in_the_way.filter(|_| is_present).unwrap_or_default();
        }
    }

    fn snapped_ghost(&self) -> Option<Snap> {
        let tab = self.tab();
        let ghost = tab.view.ghost.as_ref().filter(|_| self.is_snapping())?;
        let lanes = self.lookahead.lanes.found(|(world, _)| (world.tab, world.epoch) == (tab.id, tab.frame.epoch))?;
        let radius = SNAP_CELLS.max(SNAP_POINTS * self.host.display_scale / tab.view.camera.scale());
        ghost.device.as_ref()?.snapped(lanes.ok()?, &tab.view.ghost_middle()?, radius, ghost.lane_choice)
    }

    pub(crate) fn placements(&self) -> Option<&Placements> {
        self.lookahead.placements.as_ref()
    }

    pub(crate) fn is_trying_placements(&self) -> bool {
        self.jobs.has(JobPurpose::TryingPlacements, None)
    }

    pub(super) fn stop_trying_placements(&mut self) {
        self.jobs.cancel(|job| job.purpose == JobPurpose::TryingPlacements);
    }

    /// Drops the placements once the ghost is gone, or the world is no longer the one that they were tried in.
    pub(super) fn drop_stale_placements(&mut self) {
        // While the worker is busy, the last frame may be older than the placements.
        let is_stale = |placements: &Placements| {
            self.tab().view.ghost.is_none()
                || placements.world.tab != self.active
                || !self.tab().is_working() && placements.world != self.world_key()
        };
        if self.placements().is_some_and(is_stale) {
            self.lookahead.placements = None;
            self.stop_trying_placements();
        }
    }

    /// Pauses the world, and tries the ghost everywhere in the selection, or else around where it is.
    pub(super) fn try_placements(&mut self) {
        self.set_running(false);
        self.stop_trying_placements();
        self.lookahead.placements = None;
        let tab = self.tab_mut();
        let (Some((ghost, _)), Some(middle)) = (tab.view.placed_ghost(), tab.view.ghost_middle()) else { return };
        let half = DEFAULT_AREA_SIDE / 2;
        let around_ghost = Rect::sized(middle.offset(-half, -half), DEFAULT_AREA_SIDE, DEFAULT_AREA_SIDE);
        let area = tab.view.selection.clone().unwrap_or(around_ghost.into());
        let snapshot = tab.snapshot(None);
        let id = tab.id;
        // The world may still run a little before it pauses, so the search starts once its cells are known.
        self.spawn(
            JobPurpose::TryingPlacements,
            Some(id),
            |_| snapshot(),
            move |workspace, snapshot| {
                let world =
                    WorldKey { tab: id, epoch: snapshot.epoch, generation: snapshot.document.generation.clone() };
                workspace.start_placement_search(
                    PlacementSearch { world: snapshot.document, ghost, area: area.mask() },
                    world,
                    area,
                );
            },
        );
    }

    fn start_placement_search(&mut self, search: PlacementSearch, world: WorldKey, area: Selection) {
        let gallery = Arc::default();
        self.lookahead.placements = Some(Placements { world, area, gallery: Arc::clone(&gallery), shown: None });
        let options = self.job_options();
        let waker = self.jobs.waker.clone();
        let run = move |progress: &_| Ok(search.run(&gallery, &options, progress, || waker())?);
        self.spawn_with_outcome(JobPurpose::TryingPlacements, Some(self.active), run, |workspace, outcome| {
            if let Err(failure) = outcome {
                workspace.lookahead.placements = None;
                workspace.notices.show_error(failure);
            }
        });
    }

    pub(super) fn show_placement(&mut self, cells: Option<Pattern>) {
        if let Some(placements) = &mut self.lookahead.placements {
            placements.shown = cells;
        }
    }
}
