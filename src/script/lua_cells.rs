//! Fast paths for `setcell` and `getcell`, written against Lua's C interface.
#![expect(unsafe_code, reason = "a call through mlua doubles the time of a tight loop")]

use super::session::Session;
use super::value::Result;
use super::world::World;
use mlua::{Function, Lua, ffi};
use std::cell::RefCell;
use std::ffi::c_int;
use std::sync::{Arc, Mutex};

/// The session, shared by all of the functions that Lua can call. It is `None` once the script has ended or
/// has been abandoned.
pub(super) type SharedSession = Arc<Mutex<Option<Session>>>;

thread_local! {
    static SESSION: RefCell<SharedSession> = RefCell::default();
}

/// Sets the session that the fast paths use on this thread.
pub(super) fn set_session(shared: &SharedSession) {
    SESSION.set(shared.clone());
}

/// Returns `None` if the call has to take the general path, which also reports any error.
fn try_fast_path<T>(work: impl FnOnce(&mut World) -> Result<T>) -> Option<T> {
    SESSION.with_borrow(|shared| work(shared.try_lock().ok()?.as_mut()?.world_for_fast_path()?).ok())
}

/// Implements `setcell` if `SETS` is true, and otherwise `getcell`. Its upvalue is the function for the general path.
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
            (Some(x), Some(y), Some(new)) if SETS && try_fast_path(|world| world.set(x, y, new)).is_some() => 0,
            (Some(x), Some(y), _) if !SETS && let Some(found) = try_fast_path(|world| world.get(x, y)) => {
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

/// Wraps `general` in a fast path if the call has one.
pub(super) fn with_fast_path(lua: &Lua, name: &str, general: Function) -> mlua::Result<Function> {
    let fast_path: ffi::lua_CFunction = match name {
        "setcell" => cell_call::<true>,
        "getcell" => cell_call::<false>,
        _ => return Ok(general),
    };
    // SAFETY: the one value on the stack becomes the upvalue that `cell_call` expects.
    unsafe { lua.exec_raw(general, |state| ffi::lua_pushcclosure(state, fast_path, 1)) }
}
