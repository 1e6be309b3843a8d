//! Makes the frames that the window draws.

use super::Service;
use crate::analysis::explain;
use crate::editor::worker::{Frame, Wishes};
use crate::engine::{Picture, Result, Survey};
use crate::render::afterglow::Afterglow;
use crate::simulation::pacing::FRAME;
use crate::sync::lock;
use std::sync::Arc;
use std::time::Instant;

impl Service {
    /// A frame without what takes the engine time.
    pub(in crate::editor::worker) fn describe(&self) -> Frame {
        let history = self.world.history();
        Frame {
            serial: self.serial,
            rule: self.world.rule().clone(),
            generation: self.world.generation().clone(),
            span: history.span(),
            epoch: history.now().epoch,
            last_epoch: history.place.end.epoch,
            sheet: self.sheet(),
            is_unsaved: self.sheet().is_unsaved(&self.world),
            engine: Some(self.world.engine()),
            named_engine: self.world.options().engine,
            device: self.world.device(),
            reached: self.pacer.as_ref().and_then(|pacer| pacer.reached),
            can_undo: !history.undos.is_empty(),
            can_redo: !history.redos.is_empty(),
            ..Frame::default()
        }
    }

    pub(super) fn publish(&mut self) {
        // Steps that a device is still working on are not the frame's cost.
        self.guarded(|service| service.world.finish());
        let (start, mut frame) = (Instant::now(), None);
        self.guarded(|service| service.picture().map(|pictured| frame = Some(pictured)));
        lock(&self.shared.exchange).frame = Some(frame.unwrap_or_else(|| self.describe()));
        let cost = start.elapsed();
        if !self.is_hurried {
            (self.is_stale, self.next_frame) = (false, start + (FRAME * 3 / 4).max(4 * cost));
        }
        (self.waker)();
    }

    fn survey(&mut self) -> Result<Survey> {
        let (now, root) = (self.world.history().now().clone(), self.world.history().root());
        if let Some((_, survey)) =
            self.surveyed.as_ref().filter(|(moment, _)| *moment == now || self.is_hurried && moment.epoch == now.epoch)
        {
            return Ok(survey.clone());
        }
        let survey = self.world.survey()?;
        let mut graph = lock(&self.shared.graph);
        if std::mem::replace(&mut self.graphed_root, root) != root {
            *graph = Default::default();
        }
        graph.note(&now.generation, &survey.population, &self.world.history().span().1);
        self.surveyed = Some((now, survey.clone()));
        Ok(survey)
    }

    fn picture(&mut self) -> Result<Frame> {
        let survey = self.survey()?;
        let Wishes { view, theme, in_memory, explained, .. } = &self.wishes;
        let mut picture = (view.texel_count() > 0).then(|| self.world.rasterise(view)).transpose()?;
        if theme.glows() || *in_memory {
            picture = picture.map(|picture| picture.into_memory().map(Picture::from)).transpose()?;
        }
        match &picture {
            Some(Picture::Memory(raster)) if theme.glows() => {
                self.afterglow.update(*theme, raster, self.world.generation())
            }
            _ => self.afterglow = Afterglow::default(),
        }
        let prospects =
            explained.as_ref().map(|rect| explain::prospects(&mut self.world, rect)).transpose()?.unwrap_or_default();
        Ok(Frame {
            picture,
            glow: self.afterglow.values.clone(),
            prospects: Arc::new(prospects),
            survey,
            ..self.describe()
        })
    }
}
