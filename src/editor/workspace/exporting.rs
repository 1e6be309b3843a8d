//! Exports a tab as a picture, previews that, and records the view.

use super::state::Workspace;
use crate::editor::export_state::ExportPreview;
use crate::editor::file_dialog::{Extent, PictureRequest, Purpose};
use crate::editor::jobs::{Failure, JobPurpose};
use crate::editor::tab_id::TabId;
use crate::editor::worker::Order;
use crate::render::export::{CellSize, Export, warm_up};
use crate::render::looping::{self, Cycle};
use crate::render::overlay::Extras;
use crate::render::preview::Preview;
use crate::render::recorder::{MAX_RECORDING_TIME, Recorder};
use crate::{Progress, Simulation, files, text};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// On a larger grid, replaying the past for its trails would take too long.
const MAX_REPLAYED_CELLS: u64 = 1 << 24;

/// An export with the worlds that it is made from.
struct PreparedExport {
    export: Export,
    world: Simulation,
    past: Option<Simulation>,
    /// The period that the GIF loops over, if one was sought and found.
    cycle: Option<Cycle>,
}

impl Workspace {
    /// Asks a tab for its cells. Returns a closure that waits for them, which only a job may call.
    fn prepare_export(
        &mut self,
        id: TabId,
        request: &PictureRequest,
        path: PathBuf,
    ) -> Option<impl FnOnce(&Progress) -> Result<PreparedExport, Failure> + Send + use<>> {
        let display = self.display_options();
        let options = self.job_options();
        let picked_colours = self.settings.picked_colours(display.theme, &self.find(id)?.frame.rule);
        let tab = self.find_mut(id)?;
        let grid = tab.frame.rule.topology();
        let region = match request.extent {
            Extent::Everything => None,
            Extent::View => grid.clip(&tab.view.camera.visible(0.0)),
            Extent::Selection => tab.view.selection.as_ref().map(|selection| selection.bounds().clone()),
        };
        // The cells that lie around a selection of another shape would show in the corners of the picture.
        let shaped = tab
            .view
            .selection
            .clone()
            .filter(|selection| request.extent == Extent::Selection && selection.shape().is_some());
        let shift = tab.view.camera.shift();
        let size_in_view = (request.extent == Extent::View && shift > 0).then(|| CellSize::zoomed_out(shift));
        let mut export = Export {
            path,
            theme: display.theme,
            cell_size: request.cell_size.or(size_in_view),
            region,
            frames: request.frames,
            every: request.every.into(),
            rate: request.rate,
            lead_in: 0,
            afterglow: Default::default(),
            extras: Extras {
                effects: if request.explains { Default::default() } else { display.effects },
                picked_colours,
                always_fits_contrast: true,
                has_grid_lines: request.has_grid_lines,
                explains: request.explains,
                labels: if request.has_labels { tab.staging.labels.clone() } else { Vec::new() },
                age: tab.age(),
            },
            drift: (0, 0),
        };
        let finds_period = request.finds_period && request.is_animated;
        let needs_past = warm_up(display.theme, export.extras.effects) > 0 && grid.cell_count() <= MAX_REPLAYED_CELLS;
        let past =
            (needs_past && shaped.is_none()).then(|| tab.ask(|tab, reply| tab.worker.send(Order::Duplicate(reply))));
        let snapshot = tab.snapshot_of(shaped);
        Some(move |progress: &Progress| {
            let mut world = Simulation::new(&snapshot()?.document, &options)?;
            let past = past.map(|past| past()).transpose()?;
            let cycle = if finds_period { looping::find(&mut world, export.region.as_ref(), progress)? } else { None };
            if let Some(cycle) = cycle {
                export.loop_over(cycle, &mut world, progress)?;
            }
            Ok(PreparedExport { export, world, past, cycle })
        })
    }

    pub(super) fn export(&mut self, id: TabId, request: &PictureRequest, path: PathBuf) {
        let Some(prepare) = self.prepare_export(id, request, path.clone()) else { return };
        let finds_period = request.finds_period && request.is_animated;
        let write = move |progress: &Progress| {
            let failed = |error: &dyn std::error::Error| format!("cannot write {}: {error}", path.display());
            let PreparedExport { export, mut world, past, cycle } =
                prepare(progress).map_err(|error| failed(&*error))?;
            let about = match cycle {
                Some(cycle) => {
                    format!(": period {} from generation {}", cycle.period, text::grouped(world.generation()))
                }
                None if finds_period => ". It does not repeat soon, so the loop jumps".into(),
                None => String::new(),
            };
            let (width, height) = export.write_with_past(&mut world, past, progress).map_err(|error| failed(&error))?;
            Ok(format!("wrote {}, {width} by {height} pixels{about}", path.display()))
        };
        self.spawn(JobPurpose::Exporting, Some(id), write, |workspace, words| workspace.notices.show(words));
    }

    pub(crate) fn export_preview(&self) -> Option<&Arc<ExportPreview>> {
        self.exports.preview.as_ref()
    }

    /// Starts making a preview, and keeps the last one until it is ready. With no request, this drops the preview.
    pub(super) fn preview_export(&mut self, request: Option<PictureRequest>) {
        self.jobs.cancel(|job| job.purpose == JobPurpose::PreviewingExport);
        let Some(request) = request else {
            self.exports.preview = None;
            return;
        };
        let name = if request.is_animated { "preview.gif" } else { "preview.png" };
        let Some(prepare) = self.prepare_export(self.active, &request, name.into()) else { return };
        let preview = move |progress: &Progress| {
            let PreparedExport { export, mut world, past, .. } = prepare(progress)?;
            Ok(Preview::of(export, &mut world, past, progress)?)
        };
        self.spawn_with_outcome(JobPurpose::PreviewingExport, Some(self.active), preview, |workspace, outcome| {
            workspace.exports.preview = Some(Arc::new(ExportPreview { request, outcome }));
        });
    }

    /// Returns how long the view has been recorded for, while it is.
    pub(crate) fn recorded_time(&self) -> Option<Duration> {
        self.exports.recorder.as_ref().map(|(_, start)| start.elapsed())
    }

    pub(super) fn start_recording(&mut self) {
        if !self.is_running() {
            self.notices.show("recording. The world is paused, so click Run to see it move");
        }
        let gpu = self.options.gpu.get().map_err(Into::into);
        match gpu.and_then(|gpu| Recorder::start(gpu, self.tab().view.camera.size)) {
            Ok(recorder) => self.exports.recorder = Some((recorder, Instant::now())),
            Err(error) => self.notices.show_error(format!("cannot record: {error}")),
        }
    }

    /// Finishes the GIF, and then asks where to save it.
    pub(super) fn stop_recording(&mut self) {
        let Some((recorder, start)) = self.exports.recorder.take() else { return };
        let length = start.elapsed();
        let finish =
            move |_: &Progress| Ok(recorder.finish(length).map_err(|error| format!("cannot record: {error}"))?);
        self.spawn(JobPurpose::FinishingRecording, None, finish, |workspace, gif| {
            workspace.exports.last_recording = Some(Arc::new(gif));
            workspace.choose_path(workspace.active, Purpose::Recording);
        });
    }

    /// Stops a recording that has reached its limit. Otherwise this returns the time at which it will.
    pub(super) fn limit_recording(&mut self, now: Instant) -> Option<Instant> {
        let end = self.exports.recorder.as_ref()?.1 + MAX_RECORDING_TIME;
        if now < end {
            return Some(end);
        }
        self.notices.show(format!("a recording can last {} seconds", MAX_RECORDING_TIME.as_secs()));
        self.stop_recording();
        None
    }

    pub(super) fn save_recording(&mut self, path: PathBuf) {
        let Some(gif) = self.exports.last_recording.clone() else { return };
        let write = move |_: &Progress| {
            files::write_atomically(&path, |file| file.write_all(&gif))
                .map_err(|error| format!("cannot write {}: {error}", path.display()))?;
            Ok(format!("wrote {}, {}", path.display(), text::bytes(gif.len() as u64)))
        };
        self.spawn(JobPurpose::SavingRecording, None, write, |workspace, words| workspace.notices.show(words));
    }
}
