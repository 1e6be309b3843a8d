//! One call of a script: its name, and what it does.

use super::session::Session;
use super::value::{Arguments, Interruption, Result, Value};

#[derive(Clone, Copy)]
pub(super) struct Call(pub &'static str, pub fn(&mut Session, &Arguments) -> Result<Value>);

impl Call {
    pub(super) fn make(self, session: &mut Session, arguments: &[Value]) -> Result<Value> {
        session.check_stop()?;
        let Self(name, function) = self;
        let value = function(session, &Arguments(arguments)).map_err(|interruption| match interruption {
            Interruption::Error(cause) => Interruption::Error(format!("g.{name}: {cause}")),
            ending => {
                session.check_stop().ok();
                session.ending.insert(ending).clone()
            }
        })?;
        session.owes_update |= session.updates_always;
        session.update_if_due().map(|()| value)
    }
}
