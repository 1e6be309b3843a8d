//! The two places where a script needs Lua's own interface to be as fast as in Golly.
#![expect(unsafe_code, reason = "mlua's calls, and a hook that is always on, each double the time of a tight loop")]

use super::session::Session;
use crate::Progress;
use mlua::{Function, Lua, ffi};
use std::cell::RefCell;
use std::ffi::c_int;
use std::rc::Rc;

pub(super) type Shared = Rc<RefCell<Option<Session>>>;

thread_local! {
    static SERVED: RefCell<Shared> = RefCell::default();
}

/// `None` leaves the call to the general way, which also says what is wrong.
fn at_once<T>(work: impl FnOnce(&mut super::world::World) -> super::value::Result<T>) -> Option<T> {
    SERVED.with_borrow(|shared| work(shared.try_borrow_mut().ok()?.as_mut()?.world_if_undisturbed()?).ok())
}

/// `setcell`, or else `getcell`. Its upvalue is the general function.
unsafe extern "C-unwind" fn cell_call<const SETS: bool>(state: *mut ffi::lua_State) -> c_int {
    // SAFETY: Lua gives a C function room for 20 more values. No value with a destructor is alive when an error
    // leaves through `lua_call`.
    unsafe {
        let integer = |index| {
            let mut is_integer = 0;
            let number = ffi::lua_tointegerx(state, index, &mut is_integer);
            (is_integer != 0).then_some(number)
        };
        match (integer(1), integer(2), integer(3)) {
            (Some(x), Some(y), Some(new)) if SETS && at_once(|world| world.set(x, y, new)).is_some() => 0,
            (Some(x), Some(y), _) if !SETS && let Some(found) = at_once(|world| world.get(x, y)) => {
                ffi::lua_pushinteger(state, found.into());
                1
            }
            _ => {
                ffi::lua_pushvalue(state, ffi::lua_upvalueindex(1));
                ffi::lua_insert(state, 1);
                ffi::lua_call(state, ffi::lua_gettop(state) - 1, ffi::LUA_MULTRET);
                ffi::lua_gettop(state)
            }
        }
    }
}

pub(super) fn with_shortcut(lua: &Lua, name: &str, general: Function) -> mlua::Result<Function> {
    let shortcut: ffi::lua_CFunction = match name {
        "setcell" => cell_call::<true>,
        "getcell" => cell_call::<false>,
        _ => return Ok(general),
    };
    // SAFETY: the one value on the stack becomes the upvalue that `cell_call` expects.
    unsafe { lua.exec_raw(general, |state| ffi::lua_pushcclosure(state, shortcut, 1)) }
}

/// Runs `script` with its hook off, since a hook slows every instruction down. A stop turns it on again, by a signal:
/// Lua allows that, but not a call from another thread.
#[cfg(target_os = "linux")]
mod hook {
    use super::*;
    use std::cell::Cell;
    use std::sync::mpsc::{self, RecvTimeoutError};
    use std::time::Duration;

    thread_local! {
        static SUSPENDED: Cell<Option<(*mut ffi::lua_State, Option<ffi::lua_Hook>)>> = const { Cell::new(None) };
    }

    pub(in super::super) fn resume(instructions: u32) {
        if let Some((state, hook)) = SUSPENDED.get() {
            // SAFETY: the state is this thread's, and is listed only while it lives.
            unsafe { ffi::lua_sethook(state, hook, ffi::LUA_MASKCOUNT, instructions as c_int) }
        }
    }

    extern "C" fn on_signal(_: c_int) {
        resume(1);
    }

    struct Listing;

    impl Drop for Listing {
        fn drop(&mut self) {
            SUSPENDED.set(None);
        }
    }

    pub(super) fn without(
        lua: &Lua,
        progress: &Progress,
        script: impl FnOnce() -> mlua::Result<()>,
    ) -> mlua::Result<()> {
        let _listing = Listing;
        // SAFETY: Lua's calls neither touch the stack nor fail. Nothing else here uses the signal.
        let thread = unsafe {
            lua.exec_raw::<()>((), |state| {
                SUSPENDED.set(Some((state, ffi::lua_gethook(state))));
                ffi::lua_sethook(state, None, 0, 0);
            })?;
            libc::signal(libc::SIGURG, on_signal as extern "C" fn(c_int) as libc::sighandler_t);
            libc::pthread_self() as usize
        };
        std::thread::scope(|scope| {
            let (_running, ended) = mpsc::channel::<()>();
            scope.spawn(move || {
                while ended.recv_timeout(Duration::from_millis(20)) == Err(RecvTimeoutError::Timeout) {
                    if progress.is_cancelled() {
                        // SAFETY: the script's thread waits for this one.
                        unsafe { libc::pthread_kill(thread as libc::pthread_t, libc::SIGURG) };
                    }
                }
            });
            script()
        })
    }
}

/// Elsewhere the hook stays on.
#[cfg(not(target_os = "linux"))]
mod hook {
    use super::*;

    pub(in super::super) fn resume(_: u32) {}

    pub(super) fn without(_: &Lua, _: &Progress, script: impl FnOnce() -> mlua::Result<()>) -> mlua::Result<()> {
        script()
    }
}

pub(super) use hook::resume as resume_hook;

pub(super) fn serve(
    lua: &Lua,
    shared: &Shared,
    progress: &Progress,
    script: impl FnOnce() -> mlua::Result<()>,
) -> mlua::Result<()> {
    SERVED.set(shared.clone());
    hook::without(lua, progress, script)
}
