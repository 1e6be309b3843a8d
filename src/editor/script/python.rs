//! Runs a script in the user's own Python, as a child process. Each call and each answer is a line of JSON.

use super::audience::Tone;
use super::call::Call;
use super::calls;
use super::program::Script;
use super::session::{GRACE, Session};
use super::value::{Interruption, Result, Value, refusal};
use crate::{Progress, golly};
use serde_json::{Value as Json, json};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

const MODULE: &str = include_str!("../../../assets/scripting/golly.py");
const VARIABLE: &str = "LIFELOOM_PYTHON";
/// On Windows `python3` is often only a link to a shop.
const PROGRAMS: &[&str] = if cfg!(windows) { &["py", "python", "python3"] } else { &["python3", "python"] };
const MOST_NUMBERS: u32 = 1 << 24;
const LONGEST_LINE: u64 = 2 << 30;

/// How many numbers follow, the call's name and its arguments. The numbers are x, y and state for each cell that was
/// set since the last call.
type Request = (u32, String, Vec<Json>);

fn start(folder: &Path, script: &Script) -> Result<Child> {
    let source = folder.join("script");
    std::fs::write(folder.join("golly.py"), MODULE)
        .and_then(|()| std::fs::write(&source, &script.source))
        .map_err(refusal)?;
    let named = std::env::var_os(VARIABLE).filter(|program| !program.is_empty());
    let programs = named.map_or_else(|| PROGRAMS.iter().map(Into::into).collect(), |program| vec![program]);
    for program in programs {
        let mut command = Command::new(&program);
        command
            .arg("-B")
            .arg(folder.join("golly.py"))
            .arg(&source)
            .arg(script.path.clone().unwrap_or(script.name.clone().into()));
        command.args(golly::folders("Scripts/Python").next()).current_dir(script.folder());
        #[cfg(windows)]
        std::os::windows::process::CommandExt::creation_flags(&mut command, 0x0800_0000 /* no console window */);
        match command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            started => return started.map_err(|error| refusal(format!("cannot start {}: {error}", program.display()))),
        }
    }
    Err(refusal(format!(
        "this script needs Python 3, and there is none. Install it from python.org or with your system's package \
         manager, or name the program in {VARIABLE}"
    )))
}

fn from_json(value: Json) -> Value {
    let whole =
        |item: &Json| item.as_i64().or(item.as_bool().map(i64::from)).or(item.as_f64().map(|number| number as i64));
    match value {
        Json::Null => Value::Nothing,
        Json::Bool(flag) => Value::Flag(flag),
        Json::Number(number) => number.as_i64().map_or(Value::Float(number.as_f64().unwrap_or(0.0)), Value::Integer),
        Json::String(text) => Value::Text(text),
        Json::Array(ref items) => {
            items.iter().map(whole).collect::<Option<_>>().map_or(Value::Data(value), Value::Integers)
        }
        other => Value::Data(other),
    }
}

fn to_json(value: Value) -> Json {
    match value {
        Value::Nothing => Json::Null,
        Value::Flag(flag) => flag.into(),
        Value::Integer(number) => number.into(),
        Value::Float(number) => number.into(),
        Value::Text(text) => text.into(),
        Value::Integers(numbers) => numbers.into(),
        Value::Several(values) => values.into_iter().map(to_json).collect(),
        Value::Data(data) => data,
    }
}

fn answer(session: &mut Session, calls: &[Call], cells: &[i64], (_, name, arguments): Request) -> Result<Value> {
    for cell in cells.chunks_exact(3) {
        session.world()?.set(cell[0], cell[1], cell[2])?;
    }
    let arguments: Vec<Value> = arguments.into_iter().map(from_json).collect();
    match (&name[..], &arguments[..]) {
        ("names", _) => Ok(Value::Data(calls.iter().map(|call| call.0).collect())),
        ("write", [Value::Text(text)]) => session.audience.say(Tone::Output, text).map(Value::from),
        ("fail", [Value::Text(cause)]) => {
            session.ending = Some(refusal(cause));
            Ok(Value::Nothing)
        }
        ("flush", _) => session.check_stop().map(Value::from),
        _ => calls
            .iter()
            .find(|call| call.0 == name)
            .ok_or_else(|| refusal("there is no such call"))?
            .make(session, &arguments),
    }
}

fn serve(session: &mut Session, requests: impl Read, mut answers: impl Write) -> io::Result<()> {
    let (calls, mut requests, mut line) =
        (calls::all().collect::<Vec<_>>(), BufReader::with_capacity(1 << 16, requests), Vec::new());
    while requests.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line)? > 0 {
        let request: Request = serde_json::from_slice(&line)?;
        let mut cells = vec![0_i64; request.0.min(MOST_NUMBERS) as usize];
        requests.read_exact(bytemuck::cast_slice_mut(&mut cells))?;
        let reply = match answer(session, &calls, &cells, request) {
            Ok(several @ Value::Several(_)) => json!(["tuple", to_json(several)]),
            Ok(value) => json!(["value", to_json(value)]),
            Err(Interruption::Error(cause)) => json!(["error", cause]),
            Err(Interruption::Exit) => json!(["exit", null]),
            Err(Interruption::Stopped) => json!(["stopped", null]),
        };
        answers.write_all(format!("{reply}\n").as_bytes())?;
        line.clear();
        if requests.buffer().is_empty() {
            answers.flush()?;
        }
    }
    Ok(())
}

/// Ends a script that goes on after it has been stopped. Otherwise it waits until the serving has ended.
fn watch(child: &mut Child, progress: &Progress, served: &Receiver<()>) -> io::Result<std::process::ExitStatus> {
    let lasts = |time| served.recv_timeout(time) == Err(RecvTimeoutError::Timeout);
    while lasts(Duration::from_millis(20)) && !progress.is_cancelled() {}
    lasts(GRACE);
    // It closes its end just before it exits, but threads of the script's own may keep it going.
    while child.try_wait()?.is_none() && !progress.is_cancelled() {
        std::thread::sleep(Duration::from_millis(1));
    }
    child.kill().and_then(|()| child.wait())
}

pub(super) fn run(script: &Script, session: &mut Session) -> Result<()> {
    let folder = tempfile::tempdir().map_err(refusal)?;
    let mut child = start(folder.path(), script)?;
    let (Some(requests), Some(answers)) = (child.stdout.take(), child.stdin.take()) else {
        return Err(refusal("Python has no pipes"));
    };
    let (progress, (serving, served)) = (session.progress.clone(), mpsc::channel());
    let status = std::thread::scope(|scope| {
        let watcher = scope.spawn(move || watch(&mut child, &progress, &served));
        // A pipe that breaks shows in the exit status.
        if let Err(error) = serve(session, requests, io::BufWriter::new(answers))
            && error.kind() == io::ErrorKind::InvalidData
        {
            session.ending = Some(refusal(format!("{}: a call could not be read: {error}", script.name)));
        }
        drop(serving);
        watcher.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    });
    match status.map_err(refusal)? {
        _ if session.progress.is_cancelled() => Err(Interruption::Stopped),
        status if status.success() => Ok(()),
        status => Err(refusal(format!("Python ended with {status} while it ran {}", script.name))),
    }
}
