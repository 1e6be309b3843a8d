//! Runs a script in the built-in Lua 5.4.

use super::call::Call;
use super::calls::{self, ABORT};
use super::frontend::MessageKind;
use super::lua_cells::{self, SharedSession};
use super::program::Script;
use super::session::Session;
use super::value::{Interruption, Result, Value, script_error};
use super::{lua_hook, lua_overlay, memory};
use crate::sync::lock;
use crate::{Options, golly};
use mlua::{HookTriggers, IntoLua, Lua, MultiValue, VmState};

const PRELUDE: &str = include_str!("../../assets/scripting/prelude.lua");
/// While the hook is on, it checks for a stop request once in this many instructions.
const HOOK_INTERVAL: u32 = 1000;
/// Lua keeps this much memory even when the worlds have used up the limit, so that it can still report an error.
const MIN_MEMORY: u64 = 1 << 20;

/// An error from one of our calls, as it passes through Lua.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct RaisedError(String);

/// Turns an interruption into a Lua error that names the file and the line of the script that made the call.
fn raise(lua: &Lua, interruption: Interruption) -> mlua::Error {
    let Interruption::Error(cause) = interruption else { return mlua::Error::external(RaisedError(ABORT.into())) };
    let location_of = |frame: &mlua::debug::Debug| {
        let file = frame.source().short_src?.into_owned();
        let line = frame.current_line()?;
        (file != "prelude").then(|| format!("{file}:{line}: "))
    };
    let location = (1..4).find_map(|level| lua.inspect_stack(level, location_of).flatten());
    mlua::Error::external(RaisedError(location.unwrap_or_default() + &cause))
}

/// Returns an error's message without its traceback.
fn message_of(error: &mlua::Error) -> String {
    match error {
        mlua::Error::CallbackError { cause, .. } => message_of(cause),
        mlua::Error::RuntimeError(message) | mlua::Error::SyntaxError { message, .. } => without_traceback(message),
        other => other.to_string(),
    }
}

pub(super) fn without_traceback(message: &str) -> String {
    message.split("\nstack traceback:").next().unwrap_or_default().into()
}

fn with_session<T>(lua: &Lua, shared: &SharedSession, work: impl FnOnce(&mut Session) -> Result<T>) -> mlua::Result<T> {
    let outcome = lock(shared).as_mut().map(work);
    outcome.unwrap_or(Err(Interruption::Stopped)).map_err(|interruption| raise(lua, interruption))
}

fn from_lua(value: mlua::Value) -> Value {
    match value {
        mlua::Value::Nil => Value::Nothing,
        mlua::Value::Boolean(flag) => Value::Flag(flag),
        mlua::Value::Integer(number) => Value::Integer(number),
        mlua::Value::Number(number) => Value::Float(number),
        mlua::Value::String(text) => Value::Text(text.to_string_lossy()),
        mlua::Value::Table(table) => {
            let mut numbers = Vec::with_capacity(table.raw_len());
            let read = table.for_each_value(|number: i64| {
                numbers.push(number);
                Ok(())
            });
            read.map_or(Value::Data(serde_json::Value::Null), |()| Value::Integers(numbers))
        }
        _ => Value::Data(serde_json::Value::Null),
    }
}

fn data_to_lua(lua: &Lua, data: serde_json::Value) -> mlua::Result<mlua::Value> {
    use serde_json::Value as Json;
    match data {
        Json::Null => Ok(mlua::Nil),
        Json::Bool(flag) => flag.into_lua(lua),
        Json::Number(number) => {
            number.as_i64().map_or_else(|| number.as_f64().into_lua(lua), |whole| whole.into_lua(lua))
        }
        Json::String(text) => text.into_lua(lua),
        Json::Array(items) => {
            items.into_iter().map(|item| data_to_lua(lua, item)).collect::<mlua::Result<Vec<_>>>()?.into_lua(lua)
        }
        Json::Object(fields) => {
            let fields = fields.into_iter().map(|(name, field)| Ok((name, data_to_lua(lua, field)?)));
            lua.create_table_from(fields.collect::<mlua::Result<Vec<_>>>()?)?.into_lua(lua)
        }
    }
}

fn add_results(lua: &Lua, value: Value, results: &mut MultiValue) -> mlua::Result<()> {
    let result = match value {
        Value::Nothing => return Ok(()),
        Value::Several(values) => return values.into_iter().try_for_each(|value| add_results(lua, value, results)),
        Value::Flag(flag) => flag.into_lua(lua),
        Value::Integer(number) => number.into_lua(lua),
        Value::Float(number) => number.into_lua(lua),
        Value::Text(text) => text.into_lua(lua),
        Value::Integers(numbers) => numbers.into_lua(lua),
        Value::Data(data) => data_to_lua(lua, data),
    };
    results.push_back(result?);
    Ok(())
}

fn is_out_of_memory(error: &mlua::Error) -> bool {
    match error {
        mlua::Error::CallbackError { cause, .. } => is_out_of_memory(cause),
        other => matches!(other, mlua::Error::MemoryError(_)),
    }
}

/// Frees Lua's garbage if it may be what keeps a call from fitting in the memory limit.
fn collect_garbage_if_short(lua: &Lua, shared: &SharedSession) -> mlua::Result<()> {
    /// The memory in use after the last such collection.
    struct Surviving(u64);
    let used = lua.used_memory() as u64;
    let limit = with_session(lua, shared, |session| Ok(session.options.memory_limit))?;
    let surviving = lua.app_data_ref::<Surviving>().map_or(0, |surviving| surviving.0);
    if used.saturating_sub(surviving) > limit / 8 {
        // This may run the script's finalisers, which may make calls, so the session must not be locked.
        lua.gc_collect()?;
        lua.set_app_data(Surviving(lua.used_memory() as u64));
    }
    Ok(())
}

fn function(lua: &Lua, shared: &SharedSession, call: Call) -> mlua::Result<mlua::Function> {
    let shared = shared.clone();
    let general = lua.create_function(move |lua, arguments: MultiValue| {
        let arguments: Vec<Value> = arguments.into_iter().map(from_lua).collect();
        collect_garbage_if_short(lua, &shared)?;
        let value = with_session(lua, &shared, |session| {
            session.lua_claim.set(lua.used_memory() as u64);
            let value = call.invoke(session, &arguments);
            // Lua may use what the worlds have left.
            let limit = session.options.in_place_of(&session.lua_claim).memory_limit.max(MIN_MEMORY);
            lua.set_memory_limit(usize::try_from(limit).unwrap_or(usize::MAX)).map_err(script_error)?;
            value
        })?;
        drop(arguments);
        let mut results = MultiValue::new();
        match add_results(lua, value, &mut results) {
            Err(error) if is_out_of_memory(&error) => {
                let what = format!("g.{}: the result", call.0);
                with_session(lua, &shared, |session| Err(memory::exceeded(&session.options, &what)))
            }
            outcome => outcome.map(|()| results),
        }
    })?;
    lua_cells::with_fast_path(lua, call.0, general)
}

/// Builds the table of functions and folders that is passed to `prelude.lua`.
fn host(lua: &Lua, shared: &SharedSession, script: &Script) -> mlua::Result<mlua::Table> {
    let host = lua.create_table()?;
    let calls = lua.create_table()?;
    let folder = script.folder();
    for call in calls::all() {
        calls.set(call.0, function(lua, shared, call)?)?;
    }
    host.set("calls", calls)?;
    let folders = [folder.clone()].into_iter().chain(golly::folder_for_scripts("Scripts/Lua"));
    host.set("folders", folders.map(|folder| folder.to_string_lossy().into_owned()).collect::<Vec<_>>())?;
    host.set("resolve", lua.create_function(move |_, path: std::path::PathBuf| Ok(folder.join(path)))?)?;
    let message = |_: &Lua, error: mlua::Value| Ok(error.as_error().map(message_of));
    host.set("message_of", lua.create_function(message)?)?;
    let writing = shared.clone();
    let asking = shared.clone();
    let write = move |lua: &Lua, text: mlua::LuaString| {
        with_session(lua, &writing, |session| session.frontend.say(MessageKind::Output, &text.to_string_lossy()))
    };
    host.set("write", lua.create_function(write)?)?;
    let must_end = move |lua: &Lua, ()| with_session(lua, &asking, |session| Ok(session.is_grace_period_over()));
    host.set("must_end", lua.create_function(must_end)?)?;
    Ok(host)
}

fn new_state(script: &Script, shared: &SharedSession) -> mlua::Result<Lua> {
    #[expect(unsafe_code, reason = "Golly's own modules need the debug library")]
    // SAFETY: the debug library lets a script break Lua's invariants, but a script can already do all that the user
    // can.
    let lua = unsafe { Lua::unsafe_new() };
    let host = host(&lua, shared, script)?;
    // A coroutine copies the hook when it is created, and a signal cannot reach it later, so it needs the hook on.
    let resume = |_: &Lua, ()| {
        lua_hook::resume(HOOK_INTERVAL);
        Ok(())
    };
    host.set("watch_coroutines", lua.create_function(resume)?)?;
    lua.load(PRELUDE).set_name("=prelude").call::<()>(host)?;
    Ok(lua)
}

fn execute(script: &Script, shared: &SharedSession, options: &Options, state: &mut Option<Lua>) -> mlua::Result<()> {
    let lua = match state {
        Some(lua) => lua,
        None => state.insert(new_state(script, shared)?),
    };
    lua.set_memory_limit(usize::try_from(options.available().max(MIN_MEMORY)).unwrap_or(usize::MAX))?;
    let watched = shared.clone();
    let check_stop = move |lua: &Lua, _: &mlua::debug::Debug| {
        with_session(lua, &watched, Session::check_stop).map(|()| VmState::Continue)
    };
    lua.set_global_hook(HookTriggers::new().every_nth_instruction(HOOK_INTERVAL), check_stop)?;
    let progress = with_session(lua, shared, |session| Ok(session.progress.clone()))?;
    lua_cells::set_session(shared);
    lua_hook::run_suspended(lua, &progress, || evaluate(lua, script))
}

fn evaluate(lua: &Lua, script: &Script) -> mlua::Result<()> {
    let name = format!("@{}", script.name);
    if !script.is_console_line {
        let source = script.source.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&script.source);
        // A first line such as `#!/usr/bin/lua` becomes a comment, which keeps the line numbers right.
        let skipped = if source.starts_with(b"#") { &b"--"[..] } else { b"" };
        return lua.load([skipped, source].concat()).set_name(name).set_mode(mlua::chunk::ChunkMode::Text).exec();
    }
    lua.load("g = g or golly()").exec()?;
    // A local variable would end with its line.
    let line = script.source.trim_ascii_start().strip_prefix(b"local ").unwrap_or(&script.source);
    let results: MultiValue = lua.load(line).set_name(name).eval()?;
    if results.is_empty() { Ok(()) } else { lua.globals().get::<mlua::Function>("describe")?.call(results) }
}

/// Runs a script on the calling thread, in the given Lua state. If there is none yet, it leaves a new one there.
pub(super) fn run(script: &Script, shared: &SharedSession, state: &mut Option<Lua>) -> Result<()> {
    let name = &script.name;
    if let Some(line) = lua_overlay::first_use(&String::from_utf8_lossy(&script.source)) {
        return Err(script_error(format!("{name}:{line}: the script needs Golly's overlay, which Lifeloom lacks")));
    }
    let options = lock(shared).as_ref().ok_or(Interruption::Stopped)?.options.clone();
    execute(script, shared, &options, state).map_err(|error| {
        if is_out_of_memory(&error) {
            memory::exceeded(&options, &format!("{name}: the script's data"))
        } else {
            script_error(message_of(&error))
        }
    })
}
