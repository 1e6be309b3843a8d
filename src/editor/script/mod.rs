//! Golly's scripts, in Lua and Python. One table of calls serves both languages.
//!
//! A script runs on a thread of its own, and works on copies of the worlds, so its tight loops never wait for a
//! window. What it shows and asks goes to an [`Audience`].

mod audience;
mod call;
mod calls;
mod cell_list;
mod layer;
mod lua;
mod lua_cells;
mod lua_hook;
mod program;
mod python;
mod session;
#[cfg(test)]
mod tests;
mod value;
mod world;

pub(crate) use audience::{Audience, Controls, Prompt, PromptKind, Publication, Shown, Tone};
pub(crate) use layer::{Layer, LayerKey, LayerView};
pub(crate) use program::{EXAMPLES, Language, Script};
pub(crate) use session::Session;
pub(crate) use value::Interruption;

impl Script {
    /// However it ends, the audience has been shown the worlds as they stand.
    pub(crate) fn run(&self, mut session: Session) -> (Session, Result<(), Interruption>) {
        session.folder = self.folder();
        let (mut session, outcome) = match self.language {
            Language::Lua => lua::run(self, session),
            Language::Python => {
                let outcome = python::run(self, &mut session);
                (session, outcome)
            }
        };
        session.audience.note_end();
        let published = session.publish();
        let outcome = session.ending.take().map_or(outcome, Err).and(published);
        (session, outcome.or_else(|ending| if ending == Interruption::Exit { Ok(()) } else { Err(ending) }))
    }
}
