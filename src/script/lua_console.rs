//! Keeps the console's Lua state from one line to the next, so that its variables last.
//!
//! A Lua state cannot move between threads. So it lives on a thread of its own, which waits for each line.

use super::lua;
use super::lua_cells::SharedSession;
use super::program::Script;
use super::value::Result;
use crate::sync::lock;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};

/// The console's variables. Clones share them.
#[derive(Clone, Default)]
pub(crate) struct ConsoleVariables(Arc<Mutex<Option<Interpreter>>>);

impl ConsoleVariables {
    pub(super) fn take(&self) -> Option<Interpreter> {
        lock(&self.0).take()
    }

    pub(super) fn keep(&self, interpreter: Interpreter) {
        *lock(&self.0) = Some(interpreter);
    }
}

/// A thread with a Lua state. The thread ends when this is dropped.
pub(super) struct Interpreter {
    /// Holds the session of the line that is running.
    pub shared: SharedSession,
    lines: Sender<(Script, Sender<Result<()>>)>,
}

impl Interpreter {
    pub(super) fn start(thread: std::thread::Builder) -> std::io::Result<Self> {
        let shared = SharedSession::default();
        let (lines, to_run) = mpsc::channel::<(Script, Sender<Result<()>>)>();
        let for_thread = shared.clone();
        thread.spawn(move || {
            let mut state = None;
            for (line, reply) in to_run {
                reply.send(lua::run(&line, &for_thread, &mut state)).ok();
            }
        })?;
        Ok(Self { shared, lines })
    }

    /// Starts a line, and returns the channel on which its outcome arrives.
    pub(super) fn run(&self, line: Script) -> Receiver<Result<()>> {
        let (reply, outcome) = mpsc::channel();
        self.lines.send((line, reply)).ok();
        outcome
    }
}
