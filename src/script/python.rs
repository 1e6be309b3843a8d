//! Runs a script in the user's own Python, as a child process. Each call and each answer is a line of JSON.

use super::call::Call;
use super::calls;
use super::frontend::MessageKind;
use super::memory;
use super::program::Script;
use super::session::{GRACE_PERIOD, Session};
use super::value::{Interruption, Result, Value, script_error};
use crate::{Progress, golly};
use serde_json::Value as Json;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

const MODULE: &str = include_str!("../../assets/scripting/golly.py");
const GLIFE: &str = include_str!("../../assets/scripting/glife.py");
const PROGRAM_VARIABLE: &str = "LIFELOOM_PYTHON";
/// On Windows `python3` is often only a link to the Microsoft Store.
const PROGRAMS: &[&str] = if cfg!(windows) { &["py", "python", "python3"] } else { &["python3", "python"] };
const MAX_NUMBERS: u32 = 1 << 24;
/// Reading a line of numbers takes about this many bytes of memory for each of its own.
const BYTES_PER_LINE_BYTE: u64 = 12;
/// A line of this length is read even when memory has run out, because it may report that.
const MIN_LINE_BYTES: u64 = 64 << 10;

/// A request holds a count, the call's name and its arguments. That many binary numbers follow the line: x, y and the
/// state for each cell that the script has set since its last call.
type Request = (u32, String, Vec<Json>);

fn start(folder: &Path, script: &Script, has_window: bool) -> Result<Child> {
    let source = folder.join("script");
    std::fs::write(folder.join("golly.py"), MODULE)
        .and_then(|()| std::fs::write(folder.join("glife.py"), GLIFE))
        .and_then(|()| std::fs::write(&source, &script.source))
        .map_err(script_error)?;
    let named = std::env::var_os(PROGRAM_VARIABLE).filter(|program| !program.is_empty());
    let programs = named.map_or_else(|| PROGRAMS.iter().map(Into::into).collect(), |program| vec![program]);
    for program in programs {
        let mut command = Command::new(&program);
        command
            .arg("-B")
            .arg(folder.join("golly.py"))
            .arg(&source)
            .arg(script.path.clone().unwrap_or(script.name.clone().into()));
        command.args(golly::folder_for_scripts("Scripts/Python")).current_dir(script.folder());
        if cfg!(windows) && has_window {
            // After a double-click there is no console, and a child that inherits its stale handle fails to start.
            command.stderr(Stdio::null());
        }
        #[cfg(windows)]
        std::os::windows::process::CommandExt::creation_flags(&mut command, 0x0800_0000 /* no console window */);
        match command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            started => {
                return started.map_err(|error| script_error(format!("cannot start {}: {error}", program.display())));
            }
        }
    }
    Err(script_error(format!(
        "this script needs Python 3, which was not found. Install it from python.org or with your system's package \
         manager, or name the program in {PROGRAM_VARIABLE}"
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
    let outcome = cells.chunks_exact(3).try_for_each(|cell| session.world()?.set(cell[0], cell[1], cell[2]));
    // A script that is failing already has its own error to report.
    if name != "fail" {
        outcome?;
    }
    let arguments: Vec<Value> = arguments.into_iter().map(from_json).collect();
    match (&name[..], &arguments[..]) {
        ("names", _) => Ok(Value::Data(calls.iter().map(|call| call.0).collect())),
        ("write", [Value::Text(text)]) => session.frontend.say(MessageKind::Output, text).map(Value::from),
        ("fail", [Value::Text(cause)]) => {
            session.ending = Some(script_error(cause));
            Ok(Value::Nothing)
        }
        ("flush", _) => session.check_stop().map(Value::from),
        _ => calls
            .iter()
            .find(|call| call.0 == name)
            .ok_or_else(|| script_error("there is no such call"))?
            .invoke(session, &arguments),
    }
}

fn write_reply(answers: &mut impl Write, outcome: Result<Value>) -> io::Result<()> {
    let out = &mut *answers;
    match outcome {
        // A long cell list would take four times its own memory as a JSON value.
        Ok(Value::Integers(numbers)) => serde_json::to_writer(out, &("value", numbers)),
        Ok(several @ Value::Several(_)) => serde_json::to_writer(out, &("tuple", to_json(several))),
        Ok(value) => serde_json::to_writer(out, &("value", to_json(value))),
        Err(Interruption::Error(cause)) => serde_json::to_writer(out, &("error", cause)),
        Err(Interruption::Exit) => serde_json::to_writer(out, &("exit", ())),
        Err(Interruption::Stopped) => serde_json::to_writer(out, &("stopped", ())),
    }?;
    answers.write_all(b"\n")
}

fn serve(session: &mut Session, requests: impl Read, mut answers: impl Write) -> io::Result<()> {
    let calls: Vec<Call> = calls::all().collect();
    let mut requests = BufReader::with_capacity(1 << 16, requests);
    let mut line = Vec::new();
    loop {
        let max_bytes = (session.options.available() / BYTES_PER_LINE_BYTE).max(MIN_LINE_BYTES);
        if requests.by_ref().take(max_bytes).read_until(b'\n', &mut line)? == 0 {
            return Ok(());
        }
        let is_too_long = line.len() as u64 == max_bytes && !line.ends_with(b"\n");
        if is_too_long {
            // Only the count is kept, because the cells that follow the line must still be set.
            requests.skip_until(b'\n')?;
            line.truncate(line.iter().position(|&byte| byte == b',').unwrap_or(0));
            line.extend(br#","flush",[]]"#);
        }
        let request: Request = serde_json::from_slice(&line)?;
        let mut cells = vec![0_i64; request.0.min(MAX_NUMBERS) as usize];
        requests.read_exact(bytemuck::cast_slice_mut(&mut cells))?;
        let mut outcome = answer(session, &calls, &cells, request);
        if is_too_long {
            outcome = outcome.and(Err(memory::exceeded(&session.options, "the call's data")));
        }
        write_reply(&mut answers, outcome)?;
        line.clear();
        if requests.buffer().is_empty() {
            answers.flush()?;
        }
    }
}

/// Waits for Python to exit, and kills it if it is still running when the grace period after a stop request is over.
/// `served` disconnects when Python has closed its pipe.
fn wait_or_kill(child: &mut Child, progress: &Progress, served: &Receiver<()>) -> io::Result<std::process::ExitStatus> {
    let is_serving_after = |time| served.recv_timeout(time) == Err(RecvTimeoutError::Timeout);
    while is_serving_after(Duration::from_millis(20)) && !progress.is_cancelled() {}
    served.recv_timeout(GRACE_PERIOD).ok();
    // Python closes the pipe just before it exits, but the script's own threads may keep it running.
    while child.try_wait()?.is_none() && !progress.is_cancelled() {
        std::thread::sleep(Duration::from_millis(1));
    }
    child.kill().and_then(|()| child.wait())
}

pub(super) fn run(script: &Script, session: &mut Session) -> Result<()> {
    let folder = tempfile::tempdir().map_err(script_error)?;
    let mut child = start(folder.path(), script, session.frontend.is_watching())?;
    let (Some(requests), Some(answers)) = (child.stdout.take(), child.stdin.take()) else {
        return Err(script_error("cannot connect to Python's standard input and output"));
    };
    let progress = session.progress.clone();
    let (serving, served) = mpsc::channel();
    let status = std::thread::scope(|scope| {
        let watcher = scope.spawn(move || wait_or_kill(&mut child, &progress, &served));
        // A broken pipe needs no message here, because Python's exit status reports the failure.
        if let Err(error) = serve(session, requests, io::BufWriter::new(answers))
            && error.kind() == io::ErrorKind::InvalidData
        {
            session.ending = Some(script_error(format!("{}: a call could not be read: {error}", script.name)));
        }
        drop(serving);
        watcher.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    });
    match status.map_err(script_error)? {
        _ if session.progress.is_cancelled() => Err(Interruption::Stopped),
        status if status.success() => Ok(()),
        status => Err(script_error(format!("Python ended with {status} while it ran {}", script.name))),
    }
}
