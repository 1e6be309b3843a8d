//! The two places where a script needs Lua's own interface to be as fast as in Golly.
#![expect(unsafe_code, reason = "mlua's calls, and a hook that is always on, each double the time of a tight loop")]

use super::session::Session;
use crate::Progress;
use mlua::{Function, Lua, ffi};
use std::cell::RefCell;
use std::ffi::c_int;
use std::rc::Rc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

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

/// The hook that stops a loop without calls. It slows every instruction down, so it is off until it is needed.
#[derive(Clone, Copy)]
pub(super) struct Hook {
    state: *mut ffi::lua_State,
    function: Option<ffi::lua_Hook>,
    instructions: c_int,
}

// SAFETY: the only use of the state is `lua_sethook`, which Lua's own interpreter calls on Ctrl+C while a script runs.
unsafe impl Sync for Hook {}

impl Hook {
    pub(super) fn suspend(lua: &Lua) -> mlua::Result<Self> {
        let mut hook = Self { state: std::ptr::null_mut(), function: None, instructions: 0 };
        // SAFETY: these calls neither touch the stack nor fail.
        unsafe {
            lua.exec_raw::<()>((), |state| {
                hook = Self { state, function: ffi::lua_gethook(state), instructions: ffi::lua_gethookcount(state) };
                ffi::lua_sethook(state, None, 0, 0);
            })?;
        }
        Ok(hook)
    }

    fn resume(&self) {
        // SAFETY: it is called only from the script itself and from within `serve`, and the state outlives both.
        unsafe { ffi::lua_sethook(self.state, self.function, ffi::LUA_MASKCOUNT, self.instructions) }
    }
}

/// A coroutine has the hook that was on when it was made, and cannot be reached later.
pub(super) fn hook_resumer(lua: &Lua, &hook: &Hook) -> mlua::Result<Function> {
    lua.create_function(move |_, ()| {
        hook.resume();
        Ok(())
    })
}

/// Runs `script`, and resumes the hook if it goes on after it has been stopped.
pub(super) fn serve<T>(shared: &Shared, hook: &Hook, progress: &Progress, script: impl FnOnce() -> T) -> T {
    SERVED.set(shared.clone());
    std::thread::scope(|scope| {
        let (_running, ended) = mpsc::channel::<()>();
        scope.spawn(move || {
            let lasts = || ended.recv_timeout(Duration::from_millis(20)) == Err(RecvTimeoutError::Timeout);
            while lasts() && !progress.is_cancelled() {}
            while lasts() {
                hook.resume();
            }
        });
        script()
    })
}
