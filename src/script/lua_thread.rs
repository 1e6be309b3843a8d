//! Runs Lua on a thread of its own, so that a script can be abandoned.
//!
//! Nothing can interrupt Lua inside a library function, such as a pattern match that backtracks for hours. If a stopped
//! script has not ended after its grace period, the session is taken from it with the worlds as they are. The thread
//! runs on until that function returns, and then finds that it has to end.

use super::calls::ABORT;
use super::lua;
use super::lua_cells::SharedSession;
use super::lua_console::{ConsoleVariables, Interpreter};
use super::program::Script;
use super::session::{GRACE_PERIOD, Session};
use super::value::{Interruption, Result, script_error};
use crate::Progress;
use crate::sync::lock;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

const POLL_INTERVAL: Duration = Duration::from_millis(20);
/// A script gets this long after its grace period to end by itself.
const TIME_TO_END: Duration = Duration::from_millis(300);
/// Deeply nested Lua calls and patterns need more stack than a thread has by default.
const STACK_BYTES: usize = 64 << 20;

fn lua_thread() -> std::thread::Builder {
    std::thread::Builder::new().name("lua".into()).stack_size(STACK_BYTES)
}

fn thread_error(error: std::io::Error) -> Interruption {
    script_error(format!("cannot start a thread: {error}"))
}

/// Waits for the script's outcome. Returns `None` once the script has to be abandoned, or if its thread has panicked.
fn wait_for_end(ended: &Receiver<Result<()>>, shared: &SharedSession, progress: &Progress) -> Option<Result<()>> {
    let mut last_sign_of_life = Instant::now();
    loop {
        match ended.recv_timeout(POLL_INTERVAL) {
            Ok(outcome) => return Some(outcome),
            Err(RecvTimeoutError::Disconnected) => return None,
            // While the session is locked, the script is in one of our own calls, which notice a stop request.
            Err(_) if !progress.is_cancelled() || shared.try_lock().is_err() => last_sign_of_life = Instant::now(),
            Err(_) if last_sign_of_life.elapsed() > GRACE_PERIOD + TIME_TO_END => return None,
            Err(_) => {}
        }
    }
}

/// Returns the outcome of a script that has not given one.
fn abandon(shared: &SharedSession, progress: &Progress) -> Result<()> {
    if !progress.is_cancelled() {
        return Err(script_error("internal error: the script's thread has failed"));
    }
    if let Some(session) = lock(shared).as_mut() {
        session.ending = Some(Interruption::Stopped);
    }
    Err(Interruption::Stopped)
}

/// Runs a script in a Lua state of its own, which is closed before the script counts as ended.
fn run_script(script: Script, session: Session) -> (SharedSession, Result<()>) {
    let progress = session.progress.clone();
    let shared = Arc::new(Mutex::new(Some(session)));
    let (reply, ended) = mpsc::channel();
    let for_thread = shared.clone();
    let work = move || {
        let outcome = lua::run(&script, &for_thread, &mut None);
        reply.send(outcome).ok();
    };
    let outcome = match lua_thread().spawn(work) {
        Ok(_) => wait_for_end(&ended, &shared, &progress).unwrap_or_else(|| abandon(&shared, &progress)),
        Err(error) => Err(thread_error(error)),
    };
    (shared, outcome)
}

/// Runs a line in the console's Lua state. If the line has to be abandoned, the next one gets a new state.
fn run_console_line(line: Script, session: Session, variables: &ConsoleVariables) -> (SharedSession, Result<()>) {
    let progress = session.progress.clone();
    let interpreter = match variables.take().map_or_else(|| Interpreter::start(lua_thread()), Ok) {
        Ok(interpreter) => interpreter,
        Err(error) => return (Arc::new(Mutex::new(Some(session))), Err(thread_error(error))),
    };
    let shared = interpreter.shared.clone();
    *lock(&shared) = Some(session);
    let outcome = wait_for_end(&interpreter.run(line), &shared, &progress);
    if outcome.is_some() {
        variables.keep(interpreter);
    }
    let outcome = outcome.unwrap_or_else(|| abandon(&shared, &progress));
    (shared, outcome)
}

pub(super) fn run(script: &Script, session: Session, variables: &ConsoleVariables) -> (Session, Result<()>) {
    let (shared, outcome) = if script.is_console_line {
        run_console_line(script.clone(), session, variables)
    } else {
        run_script(script.clone(), session)
    };
    let mut session = lock(&shared).take().expect("nothing else takes the session");
    session.lua_claim.set(0);
    if let Some(Interruption::Error(message)) = &mut session.ending {
        *message = lua::without_traceback(message);
    }
    // A script that catches its own exit may then fail with a real error, which takes precedence.
    session.ending.take_if(|ending| {
        *ending == Interruption::Exit && outcome.as_ref().is_err_and(|error| *error != script_error(ABORT))
    });
    (session, outcome)
}
