//! The table of functions that scripts can call. `docs/scripts.md` lists them.
//!
//! Each file holds one group of [`Call`]s, and [`all`] joins the groups. A call receives the session and its arguments,
//! and returns a value that each language converts to its own types.

mod dialogs;
mod editing;
mod extensions;
mod files;
mod layers;
mod running;
mod settings;
mod viewing;

pub(super) use dialogs::ABORT;

use super::call::Call;
use super::value::{Value, script_error};

/// Golly's calls that Lifeloom does not support. They exist so that they can say so.
const UNSUPPORTED: &[Call] = &[
    Call("overlay", |_, _| Err(script_error("Lifeloom has no overlay"))),
    Call("ovtable", |_, _| Err(script_error("Lifeloom has no overlay"))),
    Call("clone", |_, _| Err(script_error("Lifeloom has no cloned layers"))),
    Call("geturl", |_, _| Err(script_error("Lifeloom never uses the network"))),
    // This is what Golly answers when it is built without sound.
    Call("sound", |_, _| Ok(Value::Integer(0))),
];

pub(super) fn all() -> impl Iterator<Item = Call> {
    let groups = [files::CALLS, editing::CALLS, running::CALLS, viewing::CALLS, layers::CALLS];
    groups.into_iter().chain([settings::CALLS, dialogs::CALLS, extensions::CALLS, UNSUPPORTED]).flatten().copied()
}
