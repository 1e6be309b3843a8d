//! The calls that show messages, ask questions and end the script.

use crate::script::call::Call;
use crate::script::frontend::{MessageKind, Prompt, PromptKind};
use crate::script::session::Session;
use crate::script::value::{Arguments, Interruption, Result, Value};

/// Golly's own scripts look for this text to tell an exit from an error.
pub(in crate::script) const ABORT: &str = "GOLLY: ABORT SCRIPT";

pub(super) const CALLS: &[Call] = &[
    Call("show", |session, args| session.frontend.say(MessageKind::Status, &args.text(0)?).map(Value::from)),
    Call("error", |session, args| session.frontend.say(MessageKind::Error, &args.text(0)?).map(Value::from)),
    Call("note", |session, args| note(session, args, "Note")),
    Call("warn", |session, args| note(session, args, "Warning")),
    Call("getstring", get_text),
    Call("savechanges", ask_to_save),
    Call("opendialog", |session, args| choose_path(session, args, PromptKind::FileToOpen)),
    Call("savedialog", |session, args| choose_path(session, args, PromptKind::FileToSave)),
    Call("continue", continue_after_error),
    Call("exit", exit),
];

fn note(session: &mut Session, arguments: &Arguments, title: &str) -> Result<Value> {
    let prompt =
        Prompt { kind: PromptKind::Note, title: title.into(), message: arguments.text(0)?, suggestion: String::new() };
    match session.ask(prompt)? {
        None if arguments.flag_or(1, true) => Err(Interruption::Stopped),
        _ => Ok(Value::Nothing),
    }
}

fn get_text(session: &mut Session, arguments: &Arguments) -> Result<Value> {
    let message = arguments.text(0)?;
    let suggestion = arguments.text_or(1, "")?;
    let title = arguments.text_or(2, "")?;
    session
        .ask(Prompt { kind: PromptKind::Text, title, message, suggestion })?
        .map(Value::from)
        .ok_or(Interruption::Stopped)
}

fn ask_to_save(session: &mut Session, arguments: &Arguments) -> Result<Value> {
    let title = arguments.text(0)?;
    let message = arguments.text(1)?;
    let answer = session.ask(Prompt { kind: PromptKind::Choice, title, message, suggestion: "no".into() })?;
    Ok(answer.filter(|answer| ["yes", "no"].contains(&&answer[..])).unwrap_or("cancel".into()).into())
}

fn choose_path(session: &mut Session, arguments: &Arguments, kind: PromptKind) -> Result<Value> {
    let kind = if arguments.text_or(1, "")? == "dir" { PromptKind::Folder } else { kind };
    let suggestion =
        session.folder.join(arguments.text_or(2, "")?).join(arguments.text_or(3, "")?).to_string_lossy().into();
    let prompt =
        Prompt { kind, title: arguments.text_or(0, "Choose a file")?, message: "The path:".into(), suggestion };
    Ok(session.ask(prompt)?.unwrap_or_default().into())
}

/// Lets a script that has caught an error clean up. The error is reported when the script ends.
fn continue_after_error(session: &mut Session, arguments: &Arguments) -> Result<Value> {
    let message = arguments.text_or(0, "")?;
    if !message.is_empty() && !message.contains(ABORT) {
        session.ending.get_or_insert(Interruption::Error(message));
    }
    Ok(Value::Nothing)
}

fn exit(session: &mut Session, arguments: &Arguments) -> Result<Value> {
    let message = arguments.text_or(0, "")?;
    if !message.is_empty() {
        session.frontend.say(MessageKind::Status, &message)?;
    }
    Err(Interruption::Exit)
}
