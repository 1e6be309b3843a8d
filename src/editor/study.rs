//! The jobs that work on a copy of the world: analysis, export and the benchmark.

use super::Editor;
use super::command::Command;
use super::jobs::Kind;
use crate::analysis::{self, Census, Identity, Search, spot};
use crate::benchmark::{Benchmark, Report};
use crate::render::afterglow::Afterglow;
use crate::render::export::{CellSize, Export};
use crate::sync::lock;
use crate::{BigInt, Simulation, engine};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

/// What was found out about the pattern, and the generation that it was asked at.
#[derive(Default)]
pub(crate) struct AboutPattern {
    pub identity: Option<(BigInt, Identity)>,
    pub census: Option<(BigInt, Census)>,
}

#[derive(Default)]
pub(crate) struct Findings {
    pub about_pattern: AboutPattern,
    /// It grows while the benchmark runs.
    report: Arc<Mutex<Report>>,
}

impl Findings {
    /// The benchmark's results so far.
    pub(crate) fn report(&self) -> Report {
        lock(&self.report).clone()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Extent {
    Everything,
    View,
    Selection,
}

/// What the user asks of an export.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Picture {
    pub is_animated: bool,
    pub extent: Extent,
    pub cell_size: Option<CellSize>,
    pub frames: u32,
    pub every: u64,
}

pub(crate) fn kind_of(command: &Command) -> Kind {
    Kind::Cancellable(match command {
        Command::Identify => "Identifying",
        Command::Census => "Counting",
        _ => "Measuring",
    })
}

impl Editor {
    pub(super) fn identify(&mut self) {
        let (snapshot, options) = (self.snapshot(self.selection.clone()), self.options.with_engine(None));
        let identify = move |progress: &crate::Progress| {
            let document = snapshot()?.document;
            let identity =
                analysis::identify(&document, &Search { options, progress: progress.clone(), ..Search::default() })?;
            Ok((document.generation, identity))
        };
        self.spawn(kind_of(&Command::Identify), identify, |editor, found| {
            editor.findings.about_pattern.identity = Some(found)
        });
    }

    pub(super) fn census(&mut self) {
        let (snapshot, options) = (self.snapshot(self.selection.clone()), self.options.with_engine(None));
        let count = move |progress: &_| {
            let document = snapshot()?.document;
            let census = analysis::census(&document, &Search::patient(&document, &options, progress))?;
            Ok((document.generation, census))
        };
        self.spawn(kind_of(&Command::Census), count, |editor, found| {
            editor.findings.about_pattern.census = Some(found)
        });
    }

    /// The name of the object under the pointer.
    pub(crate) fn pointed_object(&self) -> Option<&'static str> {
        let Some(engine::Picture::Memory(raster)) = self.frame.picture.as_ref().filter(|_| self.modes.names_objects)
        else {
            return None;
        };
        spot::name_at(raster, &self.pointed_cell()?, &self.frame.rule)
    }

    pub(crate) fn graph_points(&self, count: usize) -> Vec<[f64; 2]> {
        self.worker.graph().points(count)
    }

    pub(super) fn export_graph(&mut self, path: PathBuf) {
        let graph = self.worker.graph().clone();
        let write = move |_: &_| {
            crate::files::write_atomically(&path, |file| graph.write_csv(file))
                .map_err(|error| format!("cannot write {}: {error}", path.display()))?;
            Ok(path)
        };
        self.spawn(Kind::Vital("Saving the graph"), write, |editor, path| {
            editor.notify(format!("wrote {}", path.display()))
        });
    }

    pub(super) fn export(&mut self, picture: &Picture, path: PathBuf) {
        let region = match picture.extent {
            Extent::Everything => None,
            Extent::View => self.frame.rule.topology().clip(&self.camera.visible(0.0)),
            Extent::Selection => self.selection.clone(),
        };
        let afterglow = match &self.frame.picture {
            Some(engine::Picture::Memory(raster))
                if self.theme().glows() && self.frame.glow.len() == raster.values.len() =>
            {
                Afterglow::resumed(self.theme(), raster, &self.frame.generation, &self.frame.glow)
            }
            _ => Afterglow::default(),
        };
        let Picture { cell_size, frames, every, .. } = *picture;
        let export = Export {
            path: path.clone(),
            theme: self.theme(),
            cell_size,
            region,
            frames,
            every: every.into(),
            rate: 20,
            lead_in: 0,
            afterglow,
        };
        let (snapshot, options) = (self.snapshot(None), self.options.with_engine(None));
        let write = move |progress: &_| {
            let mut world = Simulation::new(&snapshot()?.document, &options)?;
            let failed = |error: String| format!("cannot write {}: {}", path.display(), error);
            let (width, height) = export.write(&mut world, progress).map_err(|error| failed(error.to_string()))?;
            Ok(format!("wrote {}, {width} by {height} pixels", path.display()))
        };
        self.spawn(Kind::Cancellable("Exporting"), write, Self::notify);
    }

    pub(super) fn benchmark(&mut self) {
        // A running world would take from the very speed that is measured.
        self.set_running(false);
        self.findings.report = Arc::default();
        let (benchmark, found, waker) = (
            Benchmark::sweep(crate::Options {
                is_interactive: false,
                works_in_background: false,
                ..self.options.with_engine(None)
            }),
            self.findings.report.clone(),
            self.jobs.waker.clone(),
        );
        let measure = move |progress: &_| {
            let report = |finding| {
                lock(&found).add(finding);
                waker();
            };
            Ok(benchmark.run_in_full(false, progress, report)?)
        };
        self.spawn(kind_of(&Command::Benchmark), measure, |editor, ()| match editor.findings.report().faults.first() {
            Some(fault) => editor.fail(format!("the benchmark found a fault: {fault}")),
            None => editor.notify("the benchmark is done, and the engines reached the same cells"),
        });
    }
}
