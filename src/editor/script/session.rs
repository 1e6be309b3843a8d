//! All that a running script has.

use super::audience::{Audience, Controls, Prompt, Publication, Shown};
use super::layer::{Layer, LayerKey};
use super::value::{Interruption, Result};
use super::world::World;
use crate::format::{Document, ReadOptions};
use crate::rule::RuleSource;
use crate::{Options, Pattern, Progress};
use hashbrown::HashMap;
use std::path::PathBuf;
use std::time::{Duration, Instant};

/// A script that has been stopped gets this long to tidy up.
pub(super) const GRACE: Duration = Duration::from_millis(700);
const SHORTEST_FRAME: Duration = Duration::from_millis(16);

/// What the script itself has put on the clipboard.
pub(super) struct Clip {
    pub text: String,
    /// From the origin, with the width and height of the selection that they were in.
    pub cells: Option<(Pattern, [i64; 2])>,
}

pub(crate) struct Session {
    pub(super) layers: Vec<Layer>,
    pub(super) current: usize,
    pub(super) next_key: LayerKey,
    pub(super) audience: Box<dyn Audience>,
    pub(super) options: Options,
    pub(super) rules: RuleSource,
    /// Cancelled to stop the script.
    pub(super) progress: Progress,
    pub(super) folder: PathBuf,
    pub(super) temporary_folder: Option<tempfile::TempDir>,
    pub(super) clip: Option<Clip>,
    pub(super) controls: Controls,
    pub(super) are_controls_set: bool,
    /// Options, colours and folders that are only remembered.
    pub(super) remembered: HashMap<String, super::value::Value>,
    pub(super) start: Instant,
    pub(super) updates_always: bool,
    /// Whether an update has been asked for and not yet shown, and when the next may be.
    pub(super) owes_update: bool,
    next_update: Instant,
    /// Whether it has done more than wait since it last asked for an event.
    pub(super) has_worked: bool,
    /// How the script is to end, even if it catches the error that tells it so.
    pub(super) ending: Option<Interruption>,
    stopped_at: Option<Instant>,
}

impl Session {
    pub(crate) fn new(
        (layers, current): (Vec<Layer>, usize),
        audience: Box<dyn Audience>,
        options: Options,
        rules: RuleSource,
        progress: Progress,
    ) -> Self {
        Self {
            next_key: layers.iter().map(|layer| layer.key + 1).max().unwrap_or(0),
            controls: audience.view_and_controls().map(|(.., controls)| controls).unwrap_or_default(),
            layers,
            current,
            audience,
            options,
            rules,
            progress,
            folder: PathBuf::new(),
            temporary_folder: None,
            clip: None,
            are_controls_set: false,
            remembered: HashMap::new(),
            start: Instant::now(),
            updates_always: false,
            owes_update: false,
            next_update: Instant::now(),
            has_worked: false,
            ending: None,
            stopped_at: None,
        }
    }

    pub(super) fn layer(&mut self) -> &mut Layer {
        &mut self.layers[self.current]
    }

    pub(super) fn world(&mut self) -> Result<&mut World> {
        let layer = &mut self.layers[self.current];
        let world = match layer.world.is_some() {
            true => return layer.world.as_mut().ok_or(Interruption::Stopped),
            false => World::of_simulation(self.audience.world(layer.key)?)?,
        };
        Ok(layer.world.insert(world))
    }

    /// Unless a call has more to do than to use it.
    #[inline]
    pub(super) fn world_if_undisturbed(&mut self) -> Option<&mut World> {
        let is_undisturbed = !self.owes_update && !self.updates_always && !self.progress.is_cancelled();
        self.layers[self.current].world.as_mut().filter(|_| is_undisturbed)
    }

    /// Of the current layer.
    pub(crate) fn document(&mut self) -> Result<Document> {
        Ok(Document { notes: self.layer().notes.clone(), ..self.world()?.document()? })
    }

    pub(super) fn read_options(&self) -> ReadOptions {
        let (memory_limit, progress) = (self.options.memory_limit, self.progress.clone());
        ReadOptions { memory_limit, progress, rules: self.rules.clone(), ..ReadOptions::default() }
    }

    /// The first time that a stop is noticed it is an error, and then again once the script's grace is over.
    #[inline]
    pub(super) fn check_stop(&mut self) -> Result<()> {
        if !self.progress.is_cancelled() || self.stopped_at.is_some() && !self.is_out_of_grace() {
            return Ok(());
        }
        self.stopped_at.get_or_insert_with(Instant::now);
        Err(self.ending.insert(Interruption::Stopped).clone())
    }

    pub(super) fn is_out_of_grace(&self) -> bool {
        self.stopped_at.is_some_and(|stopped_at| stopped_at.elapsed() > GRACE)
    }

    /// Takes up what the user has done to the view and the controls, unless the script has set them since.
    pub(super) fn catch_up(&mut self) {
        let Some((key, view, controls)) = self.audience.view_and_controls() else { return };
        self.controls = if self.are_controls_set { self.controls } else { controls };
        if let Some(layer) = self.layers.iter_mut().find(|layer| layer.key == key && !layer.is_view_set) {
            layer.view = view;
        }
    }

    /// Updates take no more than a small share of the time.
    pub(super) fn update_if_due(&mut self) -> Result<()> {
        if !self.owes_update || Instant::now() < self.next_update {
            return Ok(());
        }
        let start = Instant::now();
        self.publish()?;
        self.next_update = start + SHORTEST_FRAME.max(3 * start.elapsed());
        Ok(())
    }

    pub(super) fn publish(&mut self) -> Result<()> {
        self.owes_update = false;
        if !self.audience.is_watching() {
            return Ok(());
        }
        let shown = |layer: &mut Layer| -> Result<Shown> {
            let changed = layer.world.as_mut().filter(|world| world.is_changed);
            let world = changed.map(|world| world.document().inspect(|_| world.is_changed = false)).transpose()?;
            Ok(Shown {
                key: layer.key,
                name: std::mem::take(&mut layer.is_renamed).then(|| layer.name.clone()),
                world,
                new_notes: std::mem::take(&mut layer.is_replaced).then(|| layer.notes.clone()),
                selection: layer.selection.clone(),
                view: std::mem::take(&mut layer.is_view_set).then(|| layer.view.clone()),
            })
        };
        let layers = self.layers.iter_mut().map(shown).collect::<Result<_>>()?;
        let controls = std::mem::take(&mut self.are_controls_set).then_some(self.controls);
        self.audience.show(Publication { layers, current: self.current, controls });
        Ok(())
    }

    /// The user sees the worlds while they answer.
    pub(super) fn ask(&mut self, prompt: Prompt) -> Result<Option<String>> {
        self.publish()?;
        let answer = self.audience.ask(prompt);
        self.check_stop().map(|()| answer)
    }
}
