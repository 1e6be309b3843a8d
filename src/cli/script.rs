//! The `lifeloom script` command.

use super::console;
use super::error::is_closed_pipe;
use super::output::{cannot_write, check_pattern_path, save};
use super::run::begin;
use super::world::WorldSource;
use crate::script::{
    ConsoleVariables, Frontend, Interruption, Layer, LayerView, MessageKind, Prompt, PromptKind, Script, Session,
};
use crate::{SimulationError, text};
use anyhow::{Context, Result, anyhow};
use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

/// The size in pixels that scripts are told the view has, although there is no window.
const VIEW_SIZE: [f64; 2] = [1024.0, 768.0];

#[derive(clap::Args)]
pub(super) struct ScriptCommand {
    /// A Golly script, ending in .lua or .py
    script: PathBuf,
    /// Save the current layer when the script ends; - is RLE on standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    source: WorldSource,
}

struct Terminal;

impl Frontend for Terminal {
    fn say(&mut self, kind: MessageKind, words: &str) -> Result<(), Interruption> {
        let lines = || words.lines().map(text::printable).collect::<Vec<_>>().join("\n");
        let written = match kind {
            MessageKind::Output => io::stdout().write_all(words.as_bytes()).map_err(Into::into),
            MessageKind::Status if words.trim().is_empty() => Ok(()),
            MessageKind::Status => console::print(lines()),
            MessageKind::Error => {
                console::warn(words);
                Ok(())
            }
        };
        // A reader that closes the pipe, such as `head`, has all the output that it wants.
        written.map_err(|error| {
            if is_closed_pipe(&error) { Interruption::Exit } else { Interruption::Error(format!("{error:#}")) }
        })
    }

    fn ask(&mut self, prompt: Prompt) -> Option<String> {
        if prompt.kind == PromptKind::Choice {
            return choose(&prompt).map(String::from);
        }
        let Prompt { kind, message, suggestion, .. } = prompt;
        if kind == PromptKind::Note {
            return self.say(MessageKind::Status, &message).ok().map(|()| String::new());
        }
        if io::stdin().is_terminal() {
            console::say(format_args!("{message} [{suggestion}]"));
        }
        let line = console::read_line()?;
        let is_default = line.trim().is_empty() && kind == PromptKind::Text;
        Some(if is_default { suggestion } else { line.trim_end_matches(['\r', '\n']).into() })
    }
}

/// Reads a button's label from standard input. An empty line takes the default, and any other text cancels.
fn choose(Prompt { title, message, suggestion, labels, .. }: &Prompt) -> Option<&'static str> {
    let default = Prompt::CHOICES.iter().position(|choice| choice == suggestion)?;
    if io::stdin().is_terminal() {
        console::say(format_args!("{title} {message} ({}) [{}]", labels.join(", "), labels[default]));
    }
    let line = console::read_line()?;
    let typed = labels.iter().position(|label| label.eq_ignore_ascii_case(line.trim()));
    Some(Prompt::CHOICES[if line.trim().is_empty() { default } else { typed? }])
}

impl ScriptCommand {
    pub(super) fn perform(self) -> Result<()> {
        self.output.as_deref().map_or(Ok(()), check_pattern_path)?;
        let script = Script::open(&self.script)?;
        let start = self.source.start_or_blank()?;
        let name = start
            .path
            .as_ref()
            .and_then(|path| path.file_name())
            .map_or("untitled".into(), |name| name.to_string_lossy());
        let mut layer = Layer::new(0, name.into(), LayerView::default().resized(VIEW_SIZE));
        layer.path = start.path.as_ref().and_then(|path| std::path::absolute(path).ok());
        layer.notes = start.notes.clone();
        layer.set_world(begin(&start, &self.source)?).map_err(failure)?;
        let options = self.source.world.options();
        let rules = self.source.world.rule_source();
        let session =
            Session::new((vec![layer], 0), Box::new(Terminal), options, rules, console::catch_interrupts().clone());
        let (mut session, outcome) = script.run(session, &ConsoleVariables::default());
        io::stdout().flush().ok();
        match (&self.output, &outcome) {
            (None, _) | (_, Err(Interruption::Error(_))) => {}
            (Some(path), _) => {
                let document = session.document().map_err(failure)?;
                save(&document, path).with_context(|| cannot_write(path))?;
            }
        }
        outcome.map_err(failure)
    }
}

fn failure(interruption: Interruption) -> anyhow::Error {
    match interruption {
        Interruption::Error(cause) => anyhow!(cause),
        _ => SimulationError::Cancelled.into(),
    }
}
