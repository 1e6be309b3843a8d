//! Runs Lua on a thread of its own, so that a script can be abandoned.
//!
//! Nothing can interrupt Lua inside a library function, such as a pattern match that backtracks for hours. If a stopped
//! script has not ended after its grace period, the session is taken from it with the worlds as they are. The thread
//! runs on until that function returns, and then finds that it has to end.

use super::calls::ABORT;
use super::lua;
use super::lua_cells::SharedSession;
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

/// Waits until the script's thread ends, and returns true. Returns false once the script has to be abandoned.
fn wait_for_end(ended: &Receiver<()>, shared: &SharedSession, progress: &Progress) -> bool {
    let mut last_sign_of_life = Instant::now();
    while ended.recv_timeout(POLL_INTERVAL) == Err(RecvTimeoutError::Timeout) {
        // While the session is locked, the script is in one of our own calls, which notice a stop request.
        if !progress.is_cancelled() || shared.try_lock().is_err() {
            last_sign_of_life = Instant::now();
        } else if last_sign_of_life.elapsed() > GRACE_PERIOD + TIME_TO_END {
            return false;
        }
    }
    true
}

fn run_or_abandon(script: Script, shared: &SharedSession, progress: &Progress) -> Result<()> {
    let (running, ended) = mpsc::channel();
    let for_thread = shared.clone();
    let work = move || {
        let _running = running;
        lua::run(&script, &for_thread)
    };
    let builder = std::thread::Builder::new().name("lua".into()).stack_size(STACK_BYTES);
    let thread = builder.spawn(work).map_err(|error| script_error(format!("cannot start a thread: {error}")))?;
    if !wait_for_end(&ended, shared, progress) {
        if let Some(session) = lock(shared).as_mut() {
            session.ending = Some(Interruption::Stopped);
        }
        return Err(Interruption::Stopped);
    }
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

pub(super) fn run(script: &Script, session: Session) -> (Session, Result<()>) {
    let progress = session.progress.clone();
    let shared = Arc::new(Mutex::new(Some(session)));
    let outcome = run_or_abandon(script.clone(), &shared, &progress);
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
