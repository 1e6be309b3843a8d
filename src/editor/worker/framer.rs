//! Makes the frames that the window draws.

use super::frame::{Frame, Wishes};
use crate::analysis::explain;
use crate::editor::graph::Graph;
use crate::engine::{Picture, Result, Survey};
use crate::render::afterglow::Afterglow;
use crate::simulation::history::{EpochId, Moment};
use crate::sync::lock;
use crate::{BigInt, Simulation};
use std::sync::{Arc, Mutex};

/// It remembers what is dear to find out again.
#[derive(Default)]
pub(super) struct Framer {
    afterglow: Afterglow,
    surveyed: Option<(Moment, Survey)>,
    /// The epoch in which the world of the graph and the glow began.
    root: Option<EpochId>,
    /// The edits of the timeline that ends in this epoch.
    edits: Option<(EpochId, Arc<Vec<BigInt>>)>,
}

impl Framer {
    /// A frame without what takes the engine time.
    pub(super) fn describe(&mut self, world: &Simulation) -> Frame {
        let history = world.history();
        self.edits.take_if(|(epoch, _)| *epoch != history.last_epoch());
        let (_, edits) = self.edits.get_or_insert_with(|| (history.last_epoch(), Arc::new(history.edit_generations())));
        Frame {
            rule: world.rule().clone(),
            generation: world.generation().clone(),
            survey: self.surveyed.as_ref().map(|(_, survey)| survey.clone()).unwrap_or_default(),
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

    pub(super) fn picture(&mut self, world: &mut Simulation, wishes: &Wishes) -> Result<Frame> {
        let Wishes { view, theme, in_memory, explained, .. } = wishes;
        let mut picture = (view.texel_count() > 0).then(|| world.rasterise(view)).transpose()?;
        if theme.glows() || *in_memory {
            picture = picture.map(|picture| picture.into_memory().map(Picture::from)).transpose()?;
        }
        match &picture {
            Some(Picture::Memory(raster)) if theme.glows() => self.afterglow.update(*theme, raster, world.generation()),
            _ => self.afterglow = Afterglow::default(),
        }
        let prospects = explained.as_ref().map(|rect| explain::prospects(world, rect)).transpose()?.unwrap_or_default();
        Ok(Frame {
            picture,
            glow: self.afterglow.values.clone(),
            prospects: Arc::new(prospects),
            ..self.describe(world)
        })
    }
}
