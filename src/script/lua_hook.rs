//! Keeps Lua's instruction hook off until it is needed.
//!
//! The hook lets the user stop a loop that makes no calls, but it slows every instruction down. Lua allows a signal
//! handler to set a hook, and does not allow another thread to. So on Linux a script runs with the hook off, and a stop
//! request sends `SIGURG` to the script's thread, whose handler turns the hook on. That handler is installed only from
//! the stop request until the script ends. On other systems the hook stays on.

#[cfg(all(test, target_os = "linux"))]
pub(super) use system::assert_restores_signal_handler;
pub(super) use system::{resume, run_suspended};

#[cfg(target_os = "linux")]
#[expect(unsafe_code, reason = "a hook that is always on doubles the time of a tight loop")]
mod system {
    use crate::Progress;
    use crate::sync::lock;
    use mlua::{Lua, ffi};
    use std::cell::Cell;
    use std::ffi::c_int;
    use std::sync::Mutex;
    use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
    use std::time::Duration;

    const POLL_INTERVAL: Duration = Duration::from_millis(20);

    thread_local! {
        /// The Lua state that is running on this thread, and the hook that was taken off it.
        static SUSPENDED: Cell<Option<(*mut ffi::lua_State, Option<ffi::lua_Hook>)>> = const { Cell::new(None) };
    }

    /// Turns the hook of this thread's script on again, to be called once in every `interval` instructions.
    pub(in crate::script) fn resume(interval: u32) {
        if let Some((state, hook)) = SUSPENDED.get() {
            // SAFETY: the state belongs to this thread, and `Suspension` clears `SUSPENDED` before the state is freed.
            unsafe { ffi::lua_sethook(state, hook, ffi::LUA_MASKCOUNT, interval as c_int) }
        }
    }

    extern "C" fn on_signal(_: c_int) {
        resume(1);
    }

    /// Clears `SUSPENDED` when it is dropped.
    struct Suspension;

    impl Drop for Suspension {
        fn drop(&mut self) {
            SUSPENDED.set(None);
        }
    }

    /// A signal handler belongs to the whole process, so all scripts that are being stopped share one installation.
    struct Installation {
        users: usize,
        previous: libc::sigaction,
    }

    static INSTALLATION: Mutex<Option<Installation>> = Mutex::new(None);

    fn action_for(handler: extern "C" fn(c_int)) -> libc::sigaction {
        // SAFETY: all zeros is a valid `sigaction`, with no flags and an empty mask.
        let mut action: libc::sigaction = unsafe { std::mem::zeroed() };
        action.sa_sigaction = handler as libc::sighandler_t;
        action.sa_flags = libc::SA_RESTART;
        action
    }

    /// Sets the action for `SIGURG`, and returns the previous one.
    fn replace_action(action: &libc::sigaction) -> libc::sigaction {
        let mut previous = *action;
        // SAFETY: both pointers are valid. The action was either installed before, or has a handler of this module,
        // which neither locks nor allocates.
        unsafe { libc::sigaction(libc::SIGURG, action, &mut previous) };
        previous
    }

    /// Keeps [`on_signal`] installed. Dropping the last guard restores the previous handler.
    struct HandlerGuard;

    impl HandlerGuard {
        fn install() -> Self {
            let first = || Installation { users: 0, previous: replace_action(&action_for(on_signal)) };
            lock(&INSTALLATION).get_or_insert_with(first).users += 1;
            Self
        }
    }

    impl Drop for HandlerGuard {
        fn drop(&mut self) {
            let mut slot = lock(&INSTALLATION);
            let Some(installation) = slot.as_mut() else { return };
            installation.users -= 1;
            if installation.users == 0 {
                replace_action(&installation.previous);
                *slot = None;
            }
        }
    }

    /// Signals `thread` repeatedly from a stop request until the script ends. The caller drops the returned guard on
    /// that thread, so that the last signal has arrived before the handler is removed.
    fn signal_when_stopped(thread: libc::pthread_t, progress: &Progress, ended: &Receiver<()>) -> Option<HandlerGuard> {
        let mut guard = None;
        while ended.recv_timeout(POLL_INTERVAL) == Err(RecvTimeoutError::Timeout) {
            if progress.is_cancelled() {
                guard.get_or_insert_with(HandlerGuard::install);
                // SAFETY: the script's thread is alive, because it joins this one.
                unsafe { libc::pthread_kill(thread, libc::SIGURG) };
            }
        }
        guard
    }

    /// Runs `script` with the hook off until `progress` is cancelled.
    pub(in crate::script) fn run_suspended(
        lua: &Lua,
        progress: &Progress,
        script: impl FnOnce() -> mlua::Result<()>,
    ) -> mlua::Result<()> {
        let _suspension = Suspension;
        // SAFETY: these two Lua calls neither touch the stack nor raise errors, and `pthread_self` cannot fail.
        let thread = unsafe {
            lua.exec_raw::<()>((), |state| {
                SUSPENDED.set(Some((state, ffi::lua_gethook(state))));
                ffi::lua_sethook(state, None, 0, 0);
            })?;
            // Some C libraries define `pthread_t` as a pointer, which could not be sent to the watcher.
            libc::pthread_self() as usize
        };
        std::thread::scope(|scope| {
            let (running, ended) = mpsc::channel::<()>();
            let watcher = scope.spawn(move || signal_when_stopped(thread as libc::pthread_t, progress, &ended));
            let outcome = script();
            drop(running);
            drop(watcher.join());
            outcome
        })
    }

    /// Installs a handler of its own, calls `stop_a_script`, and checks that the same handler is installed afterwards.
    #[cfg(test)]
    pub(in crate::script) fn assert_restores_signal_handler(stop_a_script: impl FnOnce()) {
        extern "C" fn ignore(_: c_int) {}

        // Other tests stop scripts at the same time, so this waits until none of them has the handler installed.
        let replace_when_unused = |action: &libc::sigaction| loop {
            let installation = lock(&INSTALLATION);
            if installation.is_none() {
                return replace_action(action);
            }
            drop(installation);
            std::thread::sleep(POLL_INTERVAL);
        };
        let own = action_for(ignore);
        let original = replace_when_unused(&own);
        stop_a_script();
        assert_eq!(replace_when_unused(&original).sa_sigaction, own.sa_sigaction);
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    use crate::Progress;
    use mlua::Lua;

    pub(in crate::script) fn resume(_interval: u32) {}

    pub(in crate::script) fn run_suspended(
        _: &Lua,
        _: &Progress,
        script: impl FnOnce() -> mlua::Result<()>,
    ) -> mlua::Result<()> {
        script()
    }
}
