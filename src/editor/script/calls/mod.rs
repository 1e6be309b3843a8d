//! The table of calls. `docs/scripts.md` lists them.

mod dialogs;
mod editing;
mod files;
mod layers;
mod own;
mod running;
mod settings;
mod viewing;

pub(super) use dialogs::ABORT;

use super::call::Call;
use super::value::refusal;

const LEFT_OUT: &[Call] = &[
    Call("overlay", |_, _| Err(refusal("Lifeloom has no overlay"))),
    Call("ovtable", |_, _| Err(refusal("Lifeloom has no overlay"))),
    Call("clone", |_, _| Err(refusal("Lifeloom has no cloned layers"))),
    Call("sound", |_, _| Err(refusal("Lifeloom has no sound"))),
];

pub(super) fn all() -> impl Iterator<Item = Call> {
    let groups = [files::CALLS, editing::CALLS, running::CALLS, viewing::CALLS, layers::CALLS];
    groups.into_iter().chain([settings::CALLS, dialogs::CALLS, own::CALLS, LEFT_OUT]).flatten().copied()
}
