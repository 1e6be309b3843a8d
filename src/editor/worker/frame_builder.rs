//! Makes the frames that the window draws.

use super::frame::{Frame, FrameRequest};
use crate::analysis::explain;
use crate::editing::selection::Selection;
use crate::editor::graph::Graph;
use crate::engine::{Picture, Result, Survey};
use crate::pattern::raster::{Raster, View};
use crate::simulation::Seed;
use crate::simulation::history::{EpochId, History, Moment, Origin};
use crate::sync::lock;
use crate::{BigInt, BigUint, EngineKind, Rect, Simulation};
use std::collections::BTreeSet;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

const OVERVIEW_TEXELS: u32 = 128;
/// Counting the cells on the GPU ends in a readback, so the status bar gets a new count only this often.
const GPU_SURVEY_INTERVAL: Duration = Duration::from_millis(250);

static WORLDS_SEEN: AtomicU64 = AtomicU64::new(0);

/// What a frame says about the timeline that ends in one epoch.
struct Timeline {
    last_epoch: EpochId,
    edits: Arc<Vec<BigInt>>,
    has_edited_cells: bool,
}

impl Timeline {
    fn of(history: &History) -> Self {
        let last_epoch = history.last_epoch();
        let is_edit = |id| matches!(history.epoch(id).origin, Origin::Edit(..));
        Self {
            last_epoch,
            edits: Arc::new(history.edit_generations()),
            has_edited_cells: history.lineage(last_epoch).any(is_edit),
        }
    }
}

/// Remembers from frame to frame whatever is costly to find out again.
#[derive(Default)]
pub(super) struct FrameBuilder {
    surveyed: Option<(Moment, Survey)>,
    surveyed_at: Option<Instant>,
    /// The epoch in which the world of the graph began, and the number that frames give that world.
    root: Option<EpochId>,
    world_number: u64,
    /// The epochs in which the program started a world for the user.
    pub generated_roots: BTreeSet<EpochId>,
    /// The last picture for the minimap, with the earliest time at which a running world gets a new one.
    overview: Option<(Moment, Arc<Raster>, Instant)>,
    counted: Option<((Moment, Selection), Option<BigUint>)>,
    timeline: Option<Timeline>,
}

impl FrameBuilder {
    /// Returns a frame with no picture and no new count of the cells, which takes no time on the engine.
    pub(super) fn describe(&mut self, world: &Simulation) -> Frame {
        let history = world.history();
        let survey = self.known_survey();
        let began_generated = match &history.epoch(history.root()).origin {
            Origin::Seed(Seed::Soup(..)) => true,
            Origin::Seed(Seed::Cells(cells)) if cells.is_empty() => true,
            _ => self.generated_roots.contains(&history.root()),
        };
        self.timeline.take_if(|timeline| timeline.last_epoch != history.last_epoch());
        let timeline = self.timeline.get_or_insert_with(|| Timeline::of(history));
        Frame {
            world: self.world_number,
            is_generated: began_generated && !timeline.has_edited_cells,
            rule: world.rule().clone(),
            generation: world.generation().clone(),
            survey,
            span: history.span(),
            edits: timeline.edits.clone(),
            epoch: history.now().epoch,
            last_epoch: history.last_epoch(),
            engine: Some(world.engine()),
            engine_reason: world.engine_reason(),
            named_engine: world.options().engine,
            device: world.device(),
            can_undo: history.can_undo(),
            can_redo: history.can_redo(),
            ..Frame::default()
        }
    }

    /// Returns whether a running world's next frame can do without a new count of its cells.
    pub(super) fn can_skip_survey(&self, world: &Simulation, request: &FrameRequest) -> bool {
        let is_recent = self.surveyed_at.is_some_and(|time| time.elapsed() < GPU_SURVEY_INTERVAL);
        is_recent && world.engine() == EngineKind::Gpu && !request.needs_every_survey
    }

    /// Counts the cells, and adds them to the graph. If `may_reuse_count`, an earlier count from the same run is kept.
    pub(super) fn survey(&mut self, world: &mut Simulation, graph: &Mutex<Graph>, may_reuse_count: bool) -> Result<()> {
        let now = world.history().now();
        if self
            .surveyed
            .as_ref()
            .is_some_and(|(moment, _)| moment == now || may_reuse_count && moment.epoch == now.epoch)
        {
            return Ok(());
        }
        let survey = world.survey()?;
        let history = world.history();
        let mut graph = lock(graph);
        if self.root.replace(history.root()) != Some(history.root()) {
            *graph = Graph::default();
            self.world_number = WORLDS_SEEN.fetch_add(1, Relaxed) + 1;
        }
        graph.note(world.generation(), &survey.population, &history.span().1);
        self.surveyed_at = Some(Instant::now());
        self.surveyed = Some((history.now().clone(), survey));
        Ok(())
    }

    pub(super) fn known_survey(&self) -> Survey {
        self.surveyed.as_ref().map(|(_, survey)| survey.clone()).unwrap_or_default()
    }

    fn overview(&mut self, world: &mut Simulation, is_running: bool) -> Result<Arc<Raster>> {
        let now = world.history().now().clone();
        let start = Instant::now();
        if let Some((_, raster, _)) =
            self.overview.as_ref().filter(|(at, _, due)| *at == now || is_running && start < *due)
        {
            return Ok(raster.clone());
        }
        let whole = world.rule().topology().rect().or(self.known_survey().bounds);
        let whole = whole.unwrap_or_else(|| Rect::sized(Default::default(), 1, 1));
        let shift = ((whole.longest_side() - 1_u8) / OVERVIEW_TEXELS).bits() as u32;
        // An engine may align its texels a little further up and left.
        let texels = |cells: BigInt| u32::try_from(((cells - 1_u8) >> shift) + 1_u8).unwrap_or(1) + shift.min(1);
        let view = View { shift, width: texels(whole.width()), height: texels(whole.height()), origin: whole.min };
        let raster = Arc::new(world.rasterise(&view)?.into_memory()?);
        self.overview = Some((now, raster.clone(), start + (20 * start.elapsed()).max(Duration::from_millis(100))));
        Ok(raster)
    }

    fn count(&mut self, world: &mut Simulation, selection: &Selection, is_running: bool) -> Result<Option<BigUint>> {
        let key = (world.history().now().clone(), selection.clone());
        let Survey { population, bounds } = self.known_survey();
        if let Some((_, count)) = self.counted.as_ref().filter(|(known, count)| *known == key && count.is_some()) {
            return Ok(count.clone());
        }
        let most: u64 = if is_running { 1 << 20 } else { 1 << 26 };
        let count = match bounds.as_ref().and_then(|bounds| bounds.intersection(selection.bounds())) {
            None => Some(BigUint::ZERO),
            shared if shared == bounds && selection.shape().is_none() => Some(population),
            Some(shared) if shared.width() * shared.height() > most.into() && population > (most / 16).into() => None,
            Some(shared) => Some(world.cells_in(&shared)?.within(&selection.mask()).population()),
        };
        Ok(self.counted.insert((key, count)).1.clone())
    }

    pub(super) fn picture(
        &mut self,
        world: &mut Simulation,
        request: &FrameRequest,
        is_running: bool,
    ) -> Result<Frame> {
        let FrameRequest { view, in_memory, explained, .. } = request;
        let mut picture = (view.texel_count() > 0).then(|| world.rasterise(view)).transpose()?;
        if *in_memory {
            picture = picture.map(|picture| picture.into_memory().map(Picture::from)).transpose()?;
        }
        let cell_explanations =
            explained.as_ref().map(|rect| explain::cell_explanations(world, rect)).transpose()?.unwrap_or_default();
        let beyond = match (&request.beyond, &picture) {
            (Some(visible), Some(picture)) => super::beyond::pictures(world, visible, picture)?,
            _ => Vec::new(),
        };
        Ok(Frame {
            beyond,
            picture,
            cell_explanations: Arc::new(cell_explanations),
            overview: request.has_overview.then(|| self.overview(world, is_running)).transpose()?,
            selected_population: request
                .selection
                .as_ref()
                .map(|selection| self.count(world, selection, is_running))
                .transpose()?
                .flatten(),
            ..self.describe(world)
        })
    }
}
