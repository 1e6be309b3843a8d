//! A function that scripts can call.

use super::session::Session;
use super::value::{Arguments, Interruption, Result, Value};

/// The name that scripts use, and the function that implements it.
#[derive(Clone, Copy)]
pub(super) struct Call(pub &'static str, pub fn(&mut Session, &Arguments) -> Result<Value>);

impl Call {
    pub(super) fn invoke(self, session: &mut Session, arguments: &[Value]) -> Result<Value> {
        session.check_stop()?;
        let Self(name, function) = self;
        let value = function(session, &Arguments(arguments)).map_err(|interruption| match interruption {
            Interruption::Error(cause) => Interruption::Error(format!("g.{name}: {cause}")),
            ending => {
                // This starts the grace period if the call noticed a stop request first.
                session.check_stop().ok();
                session.ending.insert(ending).clone()
            }
        })?;
        session.is_update_pending |= session.auto_updates;
        session.update_if_due()?;
        Ok(value)
    }
}
