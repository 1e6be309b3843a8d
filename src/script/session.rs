//! The state of a running script.

use super::frontend::{Controls, Frontend, LayerUpdate, MessageKind, Prompt, Update};
use super::layer::{Layer, LayerKey, Stepping};
use super::value::{Interruption, Result};
use super::world::World;
use crate::format::{Document, ReadOptions};
use crate::memory::Claim;
use crate::rule::RuleSource;
use crate::{Options, Pattern, Progress};
use hashbrown::{HashMap, HashSet};
use std::path::PathBuf;
use std::time::{Duration, Instant};

/// A script that has been stopped gets this long to clean up.
pub(super) const GRACE_PERIOD: Duration = Duration::from_millis(700);
const MIN_UPDATE_INTERVAL: Duration = Duration::from_millis(16);

/// What the script has put on the clipboard.
pub(super) struct ClipboardContent {
    pub text: String,
    /// The copied cells, moved to the origin, and the width and height of the selection that they came from.
    pub cells: Option<(Pattern, [i64; 2])>,
}

pub(crate) struct Session {
    pub(super) layers: Vec<Layer>,
    pub(super) current: usize,
    pub(super) next_key: LayerKey,
    pub(super) frontend: Box<dyn Frontend>,
    pub(super) options: Options,
    pub(super) rules: RuleSource,
    /// Cancelling this stops the script.
    pub(super) progress: Progress,
    pub(super) folder: PathBuf,
    pub(super) temporary_folder: Option<tempfile::TempDir>,
    pub(super) clip: Option<ClipboardContent>,
    pub(super) controls: Controls,
    pub(super) are_controls_set: bool,
    /// The options, colours and folders that the script has set. Lifeloom only stores them for it to read back.
    pub(super) stored_settings: HashMap<String, super::value::Value>,
    pub(super) start: Instant,
    pub(super) auto_updates: bool,
    /// Whether an update has been requested and not yet sent.
    pub(super) is_update_pending: bool,
    next_update: Instant,
    /// Whether the script has advanced a world since it last asked for an event.
    pub(super) has_advanced: bool,
    /// How the script will end, even if it catches the error that was raised for that ending.
    pub(super) ending: Option<Interruption>,
    stopped_at: Option<Instant>,
    shown_warnings: HashSet<String>,
    /// The memory that Lua's values took at the script's last call.
    pub(super) lua_claim: Claim,
}

impl Session {
    pub(crate) fn new(
        (layers, current): (Vec<Layer>, usize),
        frontend: Box<dyn Frontend>,
        options: Options,
        rules: RuleSource,
        progress: Progress,
    ) -> Self {
        Self {
            next_key: layers.iter().map(|layer| layer.key + 1).max().unwrap_or(0),
            controls: frontend.view_and_controls().map(|(.., controls)| controls).unwrap_or_default(),
            lua_claim: options.empty_claim(),
            layers,
            current,
            frontend,
            options,
            rules,
            progress,
            folder: PathBuf::new(),
            temporary_folder: None,
            clip: None,
            are_controls_set: false,
            stored_settings: HashMap::new(),
            start: Instant::now(),
            auto_updates: false,
            is_update_pending: false,
            next_update: Instant::now(),
            has_advanced: false,
            ending: None,
            stopped_at: None,
            shown_warnings: HashSet::new(),
        }
    }

    pub(super) fn layer(&mut self) -> &mut Layer {
        &mut self.layers[self.current]
    }

    pub(super) fn world(&mut self) -> Result<&mut World> {
        let layer = &mut self.layers[self.current];
        match &mut layer.world {
            Some(world) => Ok(world),
            missing => {
                let world = missing.insert(World::of_simulation(self.frontend.world(layer.key)?)?);
                layer.stepping.follow(&world.rule);
                Ok(world)
            }
        }
    }

    /// Returns the current layer's algorithm and step, which depend on its world's rule.
    pub(super) fn stepping(&mut self) -> Result<&mut Stepping> {
        self.world()?;
        Ok(&mut self.layer().stepping)
    }

    /// Shows those of the warnings that have not been shown before.
    pub(super) fn warn(&mut self, warnings: &[String]) -> Result<()> {
        for warning in warnings {
            if self.shown_warnings.insert(warning.clone()) {
                self.frontend.say(MessageKind::Error, warning)?;
            }
        }
        Ok(())
    }

    /// Returns the current world for a fast path, or `None` if the call must also load it, send an update or stop.
    #[inline]
    pub(super) fn world_for_fast_path(&mut self) -> Option<&mut World> {
        if self.is_update_pending || self.auto_updates || self.progress.is_cancelled() {
            return None;
        }
        self.layers[self.current].world.as_mut()
    }

    /// Returns the current layer as a document.
    pub(crate) fn document(&mut self) -> Result<Document> {
        Ok(Document { notes: self.layer().notes.clone(), ..self.world()?.document()? })
    }

    pub(super) fn read_options(&self) -> ReadOptions {
        ReadOptions {
            memory_limit: self.options.memory_limit,
            progress: self.progress.clone(),
            rules: self.rules.clone(),
            ..ReadOptions::default()
        }
    }

    /// Fails when it first sees a stop request. It then succeeds during the grace period, and fails again after it.
    #[inline]
    pub(super) fn check_stop(&mut self) -> Result<()> {
        if !self.progress.is_cancelled() || self.stopped_at.is_some() && !self.is_grace_period_over() {
            return Ok(());
        }
        self.stopped_at.get_or_insert_with(Instant::now);
        Err(self.ending.insert(Interruption::Stopped).clone())
    }

    pub(super) fn is_grace_period_over(&self) -> bool {
        self.stopped_at.is_some_and(|stopped_at| stopped_at.elapsed() > GRACE_PERIOD)
    }

    /// Copies the user's changes to the view and the controls, unless the script has pending changes of its own.
    pub(super) fn sync_with_frontend(&mut self) {
        let Some((key, view, controls)) = self.frontend.view_and_controls() else { return };
        if !self.are_controls_set {
            self.controls = controls;
        }
        if let Some(layer) = self.layers.iter_mut().find(|layer| layer.key == key && !layer.is_view_set) {
            layer.view = view;
        }
    }

    /// Sends a requested update, but rarely enough that updates take at most a third of the time.
    pub(super) fn update_if_due(&mut self) -> Result<()> {
        if !self.is_update_pending || Instant::now() < self.next_update {
            return Ok(());
        }
        let start = Instant::now();
        self.publish()?;
        self.next_update = start + MIN_UPDATE_INTERVAL.max(3 * start.elapsed());
        Ok(())
    }

    pub(super) fn publish(&mut self) -> Result<()> {
        self.is_update_pending = false;
        if !self.frontend.is_watching() {
            return Ok(());
        }
        let layer_update = |layer: &mut Layer| -> Result<LayerUpdate> {
            let changed = layer.world.as_mut().filter(|world| world.is_changed);
            let world = changed.map(|world| world.document().inspect(|_| world.is_changed = false)).transpose()?;
            let timeline = layer.world.as_mut().filter(|_| world.is_some()).and_then(World::take_timeline);
            Ok(LayerUpdate {
                key: layer.key,
                timeline,
                name: std::mem::take(&mut layer.is_renamed).then(|| layer.name.clone()),
                world,
                new_notes: std::mem::take(&mut layer.is_replaced).then(|| layer.notes.clone()),
                selection: layer.selection.clone(),
                view: std::mem::take(&mut layer.is_view_set).then(|| layer.view.clone()),
            })
        };
        let layers = self.layers.iter_mut().map(layer_update).collect::<Result<_>>()?;
        let controls = std::mem::take(&mut self.are_controls_set).then_some(self.controls);
        self.frontend.show(Update { layers, current: self.current, controls });
        Ok(())
    }

    /// Asks the user a question. It sends an update first, so that the user sees the worlds while answering.
    pub(super) fn ask(&mut self, prompt: Prompt) -> Result<Option<String>> {
        self.publish()?;
        let answer = self.frontend.ask(prompt);
        self.check_stop()?;
        Ok(answer)
    }
}
