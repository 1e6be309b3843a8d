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
    Call("query", query),
    Call("help", |session, args| {
        let page = session.folder.join(args.text(0)?);
        session
            .warn(&[format!("Lifeloom has no help window. The script's help is in {}", page.display())])
            .map(Value::from)
    }),
    Call("opendialog", |session, args| choose_path(session, args, PromptKind::FileToOpen)),
    Call("savedialog", |session, args| choose_path(session, args, PromptKind::FileToSave)),
    Call("continue", continue_after_error),
    Call("exit", exit),
];

fn prompt(kind: PromptKind, title: String, message: String, suggestion: &str) -> Prompt {
    Prompt { kind, title, message, suggestion: suggestion.into(), labels: Vec::new() }
}

fn note(session: &mut Session, arguments: &Arguments, title: &str) -> Result<Value> {
    match session.ask(prompt(PromptKind::Note, title.into(), arguments.text(0)?, ""))? {
        None if arguments.flag_or(1, true) => Err(Interruption::Stopped),
        _ => Ok(Value::Nothing),
    }
}

fn get_text(session: &mut Session, arguments: &Arguments) -> Result<Value> {
    let message = arguments.text(0)?;
    let suggestion = arguments.text_or(1, "")?;
    let title = arguments.text_or(2, "")?;
    session.ask(prompt(PromptKind::Text, title, message, &suggestion))?.map(Value::from).ok_or(Interruption::Stopped)
}

fn ask_to_save(session: &mut Session, arguments: &Arguments) -> Result<Value> {
    let labels = ["Yes", "No", "Cancel"].map(String::from).into();
    Ok(Value::Text(Prompt::CHOICES[choose(session, arguments, labels, "no")?].into()))
}

fn query(session: &mut Session, arguments: &Arguments) -> Result<Value> {
    let mut labels = vec![arguments.text_or(2, "Yes")?, arguments.text_or(3, "No")?, arguments.text_or(4, "Cancel")?];
    labels.pop_if(|cancel| cancel.is_empty());
    let index = choose(session, arguments, labels.clone(), "yes")?;
    Ok(labels.swap_remove(index).into())
}

/// Asks the question in the first two arguments until one of its buttons is chosen, and returns that button's index.
fn choose(session: &mut Session, arguments: &Arguments, labels: Vec<String>, default: &str) -> Result<usize> {
    let question = Prompt { labels, ..prompt(PromptKind::Choice, arguments.text(0)?, arguments.text(1)?, default) };
    loop {
        let answer = session.ask(question.clone())?;
        // Dismissing the question counts as the last choice, which is to cancel.
        let index = Prompt::CHOICES.iter().position(|&choice| answer.as_deref() == Some(choice)).unwrap_or(2);
        if index < question.labels.len() {
            return Ok(index);
        }
    }
}

fn choose_path(session: &mut Session, arguments: &Arguments, kind: PromptKind) -> Result<Value> {
    let kind = if arguments.text_or(1, "")? == "dir" { PromptKind::Folder } else { kind };
    let suggestion = session.folder.join(arguments.text_or(2, "")?).join(arguments.text_or(3, "")?);
    let title = arguments.text_or(0, "Choose a file")?;
    Ok(session.ask(prompt(kind, title, "The path:".into(), &suggestion.to_string_lossy()))?.unwrap_or_default().into())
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
