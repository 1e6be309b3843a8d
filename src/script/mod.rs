//! Runs scripts that were written for Golly, in Lua or Python.
//!
//! A [`Script`] is source text and its [`Language`]. It runs in a [`Session`], which holds one [`Layer`] for each tab.
//! The script runs on its own thread and works on copies of the worlds, so a tight loop never waits for the window.
//!
//! Both languages use the one table of functions in `calls`. Lua runs inside this process. Python is a child process
//! that sends each call as a line of JSON.
//!
//! Messages, questions and updates go to the frontend, which is the window or the terminal and implements [`Frontend`].
//! An [`Update`] has the layers that have changed. A script that ends early, by exiting, being stopped or failing, gives an
//! [`Interruption`].

mod call;
mod calls;
mod cell_list;
mod frontend;
mod layer;
mod lua;
mod lua_cells;
mod lua_console;
mod lua_hook;
mod lua_overlay;
mod lua_thread;
mod memory;
mod program;
mod python;
mod session;
#[cfg(test)]
mod tests;
mod value;
mod world;

pub(crate) use frontend::{Controls, Frontend, LayerUpdate, MessageKind, Prompt, PromptKind, Update};
pub(crate) use layer::{Layer, LayerKey, LayerView};
pub(crate) use lua_console::ConsoleVariables;
pub(crate) use program::{EXAMPLES, Language, Script};
pub(crate) use session::Session;
pub(crate) use value::Interruption;

impl Script {
    /// Runs the script. However it ends, the frontend then receives the final state of the worlds.
    /// Only a line of the console reads and sets `variables`.
    pub(crate) fn run(
        &self,
        mut session: Session,
        variables: &ConsoleVariables,
    ) -> (Session, Result<(), Interruption>) {
        session.folder = self.folder();
        let (mut session, outcome) = match self.language {
            Language::Lua => lua_thread::run(self, session, variables),
            Language::Python => {
                let outcome = python::run(self, &mut session);
                (session, outcome)
            }
        };
        session.frontend.note_end();
        let published = session.publish();
        let outcome = match session.ending.take() {
            Some(ending) => Err(ending),
            None => outcome.and(published),
        };
        match outcome {
            Err(Interruption::Exit) => (session, Ok(())),
            outcome => (session, outcome),
        }
    }
}
