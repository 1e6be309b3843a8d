//! The command line.
//!
//! [`main`] parses the [`Arguments`], runs one [`Command`] and turns its result into an exit status. Each command has
//! its own file, with a struct for its options. The options that several commands share are in `world`, which builds
//! the starting world, and in `machine`, which chooses the engine. All messages go through `console`, which also shows
//! the progress bar and catches Ctrl+C.

mod analyse;
mod bench;
mod console;
mod error;
mod machine;
mod output;
mod raw_mode;
mod render;
mod run;
mod script;
mod search;
mod solve;
mod watch;
mod window;
#[cfg(windows)]
mod windows_console;
mod world;

use crate::engine::simd;
use clap::{CommandFactory, Parser, Subcommand};
use error::{Usage, is_cancellation, is_closed_pipe};
use std::process::ExitCode;

/// A fast Game of Life. With no command, it opens the window.
#[derive(Parser)]
#[command(name = "lifeloom", version, args_conflicts_with_subcommands = true)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    window: window::Window,
}

#[derive(Subcommand)]
enum Command {
    /// Advance a pattern, and report on it, save it or watch it in the terminal
    Run(run::RunCommand),
    /// Make a PNG picture or a looping GIF
    Render(render::Render),
    /// Say whether a pattern is a still life, an oscillator or a spaceship, or how it ends
    Identify(analyse::Analyse),
    /// Run a pattern until it settles, and count the objects by name
    Census(analyse::Analyse),
    /// Run many random soups, and count the objects that they leave
    Search(search::SearchCommand),
    /// Find a parent, a still life, an oscillator, a spaceship or a glider synthesis
    Solve(solve::SolveCommand),
    /// Run a Golly script, in Lua or Python, without a window
    Script(script::ScriptCommand),
    /// Measure the engines on this machine
    Bench(bench::Bench),
    /// List the built-in patterns
    Library,
    /// Print a script that completes commands in a shell
    Completions { shell: clap_complete::Shell },
}

/// Runs the `lifeloom` program with this process's arguments.
pub fn main() -> ExitCode {
    env_logger::Builder::from_env(env_logger::Env::default().default_filter_or("off")).try_init().ok();
    let Arguments { command, window } = Arguments::parse();
    if let Some(warning) = simd::setting_warning() {
        console::warn(warning);
    }
    let outcome = match command {
        None => window.open(),
        Some(Command::Run(run)) => run.perform(),
        Some(Command::Render(render)) => render.perform(),
        Some(Command::Identify(analyse)) => analyse.identify(),
        Some(Command::Census(analyse)) => analyse.census(),
        Some(Command::Search(search)) => search.perform(),
        Some(Command::Solve(solve)) => solve.perform(),
        Some(Command::Script(script)) => script.perform(),
        Some(Command::Bench(bench)) => bench.perform(),
        Some(Command::Library) => list_library(),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "lifeloom", &mut script);
            console::print(String::from_utf8_lossy(&script).trim_end())
        }
    };
    let status = match outcome {
        Ok(()) if console::interruption().is_cancelled() => console::INTERRUPTED,
        Ok(()) => 0,
        // A reader that closes the pipe, such as `head`, has all the output that it wants.
        Err(error) if is_closed_pipe(&error) => 0,
        Err(error) if is_cancellation(&error) => {
            console::say("interrupted");
            console::INTERRUPTED
        }
        Err(error) => {
            console::say(format_args!("error: {error:#}"));
            if error.is::<Usage>() { 2 } else { 1 }
        }
    };
    if crate::engine::background::any_is_running() {
        console::exit_at_once(status);
    }
    ExitCode::from(status)
}

fn list_library() -> anyhow::Result<()> {
    let entries = crate::library::entries();
    let width = entries.iter().map(|entry| entry.name.len()).max().unwrap_or(0);
    for entry in entries {
        console::print(format_args!("{:width$}  {:12}  {}", entry.name, entry.category, entry.about))?;
    }
    Ok(())
}

#[cfg(test)]
#[test]
fn the_arguments_are_consistent() {
    Arguments::command().debug_assert();
}
