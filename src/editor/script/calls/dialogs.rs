//! Messages, questions, and ending.

use crate::editor::script::audience::{Prompt, PromptKind, Tone};
use crate::editor::script::call::Call;
use crate::editor::script::session::Session;
use crate::editor::script::value::{Arguments, Interruption, Result, Value};

/// How Golly's own scripts tell an ending from an error.
pub(in crate::editor::script) const ABORT: &str = "GOLLY: ABORT SCRIPT";

pub(super) const CALLS: &[Call] = &[
    Call("show", |session, given| session.audience.say(Tone::Status, &given.text(0)?).map(Value::from)),
    Call("error", |session, given| session.audience.say(Tone::Complaint, &given.text(0)?).map(Value::from)),
    Call("note", |session, given| note(session, given, "Note")),
    Call("warn", |session, given| note(session, given, "Warning")),
    Call("getstring", get_text),
    Call("savechanges", ask_to_save),
    Call("opendialog", |session, given| choose_path(session, given, PromptKind::FileToOpen)),
    Call("savedialog", |session, given| choose_path(session, given, PromptKind::FileToSave)),
    Call("continue", go_on),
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
    let (message, suggestion, title) = (arguments.text(0)?, arguments.text_or(1, "")?, arguments.text_or(2, "")?);
    session
        .ask(Prompt { kind: PromptKind::Text, title, message, suggestion })?
        .map(Value::from)
        .ok_or(Interruption::Stopped)
}

fn ask_to_save(session: &mut Session, arguments: &Arguments) -> Result<Value> {
    let (title, message) = (arguments.text(0)?, arguments.text(1)?);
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

/// The script has caught an error and goes on to tidy up. The error is told when it ends.
fn go_on(session: &mut Session, arguments: &Arguments) -> Result<Value> {
    let message = arguments.text_or(0, "")?;
    if !message.is_empty() && !message.contains(ABORT) {
        session.ending.get_or_insert(Interruption::Error(message));
    }
    Ok(Value::Nothing)
}

fn exit(session: &mut Session, arguments: &Arguments) -> Result<Value> {
    let message = arguments.text_or(0, "")?;
    if !message.is_empty() {
        session.audience.say(Tone::Status, &message)?;
    }
    Err(Interruption::Exit)
}
