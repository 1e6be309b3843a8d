//! Makes the frames that the window draws.

use super::frame::{Frame, Wishes};
use crate::analysis::explain;
use crate::editor::graph::Graph;
use crate::engine::{Picture, Result, Survey};
use crate::pattern::raster::{Raster, View};
use crate::render::afterglow::Afterglow;
use crate::simulation::history::{EpochId, Moment};
use crate::sync::lock;
use crate::{BigInt, BigUint, Rect, Simulation};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

const OVERVIEW_TEXELS: u32 = 128;

/// It remembers what is dear to find out again.
#[derive(Default)]
pub(super) struct Framer {
    afterglow: Afterglow,
    surveyed: Option<(Moment, Survey)>,
    /// The epoch in which the world of the graph and the glow began.
    root: Option<EpochId>,
    /// With the time from which a running world may have another.
    overview: Option<(Moment, Arc<Raster>, Instant)>,
    counted: Option<((Moment, Rect), Option<BigUint>)>,
    /// The edits of the timeline that ends in this epoch.
    edits: Option<(EpochId, Arc<Vec<BigInt>>)>,
}

impl Framer {
    /// A frame without what takes the engine time.
    pub(super) fn describe(&mut self, world: &Simulation) -> Frame {
        let (history, survey) = (world.history(), self.known_survey());
        self.edits.take_if(|(epoch, _)| *epoch != history.last_epoch());
        let (_, edits) = self.edits.get_or_insert_with(|| (history.last_epoch(), Arc::new(history.edit_generations())));
        Frame {
            rule: world.rule().clone(),
            generation: world.generation().clone(),
            survey,
            span: history.span(),
            edits: edits.clone(),
            epoch: history.now().epoch,
            last_epoch: history.last_epoch(),
            engine: Some(world.engine()),
            named_engine: world.options().engine,
            device: world.device(),
            can_undo: history.can_undo(),
            can_redo: history.can_redo(),
            ..Frame::default()
        }
    }

    /// In a hurry, a population from earlier in the same run will do.
    pub(super) fn survey(&mut self, world: &mut Simulation, graph: &Mutex<Graph>, is_hurried: bool) -> Result<()> {
        let now = world.history().now();
        if self.surveyed.as_ref().is_some_and(|(moment, _)| moment == now || is_hurried && moment.epoch == now.epoch) {
            return Ok(());
        }
        let survey = world.survey()?;
        let (history, mut graph) = (world.history(), lock(graph));
        if self.root.replace(history.root()) != Some(history.root()) {
            (*graph, self.afterglow) = Default::default();
        }
        graph.note(world.generation(), &survey.population, &history.span().1);
        self.surveyed = Some((history.now().clone(), survey));
        Ok(())
    }

    fn known_survey(&self) -> Survey {
        self.surveyed.as_ref().map(|(_, survey)| survey.clone()).unwrap_or_default()
    }

    fn overview(&mut self, world: &mut Simulation, is_running: bool) -> Result<Arc<Raster>> {
        let (now, start) = (world.history().now().clone(), Instant::now());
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

    fn count(&mut self, world: &mut Simulation, selection: &Rect, is_running: bool) -> Result<Option<BigUint>> {
        let (key, Survey { population, bounds }) =
            ((world.history().now().clone(), selection.clone()), self.known_survey());
        if let Some((_, count)) = self.counted.as_ref().filter(|(known, count)| *known == key && count.is_some()) {
            return Ok(count.clone());
        }
        let most: u64 = if is_running { 1 << 20 } else { 1 << 26 };
        let count = match bounds.as_ref().and_then(|bounds| bounds.intersection(selection)) {
            None => Some(BigUint::ZERO),
            shared if shared == bounds => Some(population),
            Some(shared) if shared.width() * shared.height() > most.into() && population > (most / 16).into() => None,
            Some(shared) => Some(world.cells_in(&shared)?.population()),
        };
        Ok(self.counted.insert((key, count)).1.clone())
    }

    pub(super) fn picture(&mut self, world: &mut Simulation, wishes: &Wishes, is_running: bool) -> Result<Frame> {
        let Wishes { view, theme, in_memory, explained, .. } = wishes;
        let mut picture = (view.texel_count() > 0).then(|| world.rasterise(view)).transpose()?;
        let is_crowded = view.shift >= 2 && self.known_survey().population > (view.texel_count() / 4).into();
        if theme.glows() || *in_memory || is_crowded {
            picture = picture.map(|picture| picture.into_memory().map(Picture::from)).transpose()?;
        }
        match &picture {
            Some(Picture::Memory(raster)) if theme.glows() || is_crowded => {
                self.afterglow.update(*theme, raster, world.generation())
            }
            _ => self.afterglow = Afterglow::default(),
        }
        let prospects = explained.as_ref().map(|rect| explain::prospects(world, rect)).transpose()?.unwrap_or_default();
        let densities = match &picture {
            Some(Picture::Memory(raster)) if is_crowded => Some(raster.usual_densities()),
            _ => None,
        };
        let beyond = wishes.beyond.as_ref().map(|visible| super::beyond::pictures(world, visible)).transpose()?;
        Ok(Frame {
            densities,
            beyond: beyond.into_iter().flatten().map(Picture::from).collect(),
            picture,
            glow: self.afterglow.values.clone(),
            prospects: Arc::new(prospects),
            overview: wishes.has_overview.then(|| self.overview(world, is_running)).transpose()?,
            selected_population: wishes
                .selection
                .as_ref()
                .map(|rect| self.count(world, rect, is_running))
                .transpose()?
                .flatten(),
            ..self.describe(world)
        })
    }
}
