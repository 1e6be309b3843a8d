//! Runs a script in the user's own Python, as a child process.
//!
//! Python is started on `assets/scripting/golly.py`, which provides the `golly` module and then runs the script. That
//! module writes a [`Request`] to its standard output for each call, and reads the reply from its standard input.
//! [`serve`] answers the requests until Python closes the pipe. Meanwhile another thread waits in [`wait_or_kill`], so
//! that a script which makes no calls can still be stopped.
//!
//! A request is a line of JSON, such as `[6,"run",[100]]`. It holds a count, the call's name and its arguments. The
//! line is followed by that count of 64-bit integers, in the machine's byte order. They are x, y and the state of each
//! cell that the script has set since its previous request, because a request for each `setcell` would be too slow.
//!
//! A reply is a line of JSON with a kind and a value, such as `["value",5]`. [`write_reply`] lists the kinds.

use super::call::Call;
use super::calls;
use super::frontend::MessageKind;
use super::memory;
use super::program::Script;
use super::session::{GRACE_PERIOD, Session};
use super::value::{Interruption, Result, Value, script_error};
use crate::{Progress, golly};
use serde::Deserialize;
use serde_json::Value as Json;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

const MODULE: &str = include_str!("../../assets/scripting/golly.py");
const GLIFE: &str = include_str!("../../assets/scripting/glife.py");
const PROGRAM_VARIABLE: &str = "LIFELOOM_PYTHON";
/// On Windows `python3` is often only a link to the Microsoft Store.
const PROGRAMS: &[&str] = if cfg!(windows) { &["py", "python", "python3"] } else { &["python3", "python"] };
/// At most this many integers are read after a request's line. The module sends its cells long before it has so many.
const MAX_CELL_NUMBERS: u32 = 1 << 24;
/// Parsing a long list of numbers takes about this many bytes of memory for each byte of its JSON.
const BYTES_PER_LINE_BYTE: u64 = 12;
/// A line of this length is read even when memory has run out, because it may report that.
const MIN_LINE_BYTES: u64 = 64 << 10;
/// How often to look for a stop request while the script runs.
const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// The line of JSON that begins a request.
#[derive(Deserialize)]
struct Request {
    /// How many integers follow the line. There are three for each cell.
    cell_number_count: u32,
    name: String,
    arguments: Vec<Json>,
}

/// Writes our modules and the script's source into the temporary `folder`, and starts the first Python that is found.
fn start(folder: &Path, script: &Script, has_window: bool) -> Result<Child> {
    let source = folder.join("script");
    std::fs::write(folder.join("golly.py"), MODULE)
        .and_then(|()| std::fs::write(folder.join("glife.py"), GLIFE))
        .and_then(|()| std::fs::write(&source, &script.source))
        .map_err(script_error)?;
    let chosen_python = std::env::var_os(PROGRAM_VARIABLE).filter(|program| !program.is_empty());
    let programs = chosen_python.map_or_else(|| PROGRAMS.iter().map(Into::into).collect(), |program| vec![program]);
    let shown_path = script.path.clone().unwrap_or(script.name.clone().into());
    for program in programs {
        let mut command = Command::new(&program);
        // `-B` keeps Python from leaving `__pycache__` folders beside the modules that the script imports.
        command.arg("-B").arg(folder.join("golly.py"));
        // The module takes the file to run, the path to show in `__file__` and in errors, and the folder of Golly's
        // own modules if there is one.
        command.arg(&source).arg(&shown_path).args(golly::folder_for_scripts("Scripts/Python"));
        command.current_dir(script.folder());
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

/// Converts an item of a list. A bool becomes 0 or 1, and a float loses its fraction.
fn to_integer(item: &Json) -> Option<i64> {
    item.as_i64().or(item.as_bool().map(i64::from)).or(item.as_f64().map(|number| number as i64))
}

fn from_json(value: Json) -> Value {
    match value {
        Json::Null => Value::Nothing,
        Json::Bool(flag) => Value::Flag(flag),
        Json::Number(number) => number.as_i64().map_or(Value::Float(number.as_f64().unwrap_or(0.0)), Value::Integer),
        Json::String(text) => Value::Text(text),
        Json::Array(ref items) => {
            items.iter().map(to_integer).collect::<Option<_>>().map_or(Value::Data(value), Value::Integers)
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

/// Sets the cells that came with a request, and then makes its call. Besides the calls that scripts make, there are
/// four that only the module makes.
fn answer(session: &mut Session, calls: &[Call], cell_numbers: &[i64], request: Request) -> Result<Value> {
    let Request { name, arguments, .. } = request;
    let outcome = cell_numbers.chunks_exact(3).try_for_each(|cell| session.world()?.set(cell[0], cell[1], cell[2]));
    // A script that is failing already has its own error to report.
    if name != "fail" {
        outcome?;
    }
    let arguments: Vec<Value> = arguments.into_iter().map(from_json).collect();
    match (&name[..], &arguments[..]) {
        // The module begins by asking for the names of the calls, and makes a function for each.
        ("names", _) => Ok(Value::Data(calls.iter().map(|call| call.0).collect())),
        // The script has written to its standard output, as `print` does.
        ("write", [Value::Text(text)]) => session.frontend.say(MessageKind::Output, text).map(Value::from),
        // The script has ended with an exception or an exit status that means failure.
        ("fail", [Value::Text(cause)]) => {
            session.ending = Some(script_error(cause));
            Ok(Value::Nothing)
        }
        // The module has cells to deliver, and no call to make.
        ("flush", _) => session.check_stop().map(Value::from),
        _ => calls
            .iter()
            .find(|call| call.0 == name)
            .ok_or_else(|| script_error("there is no such call"))?
            .invoke(session, &arguments),
    }
}

/// Writes the reply to a request. The module returns a `value` or a `tuple` to the script. For `error`, `exit` and
/// `stopped` it raises `RuntimeError`, `SystemExit` and `KeyboardInterrupt`.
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

/// Answers requests until Python closes its end of the pipe.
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
            // The cells that follow the line must still be set, so the request becomes a `flush` with the same count.
            requests.skip_until(b'\n')?;
            line.truncate(line.iter().position(|&byte| byte == b',').unwrap_or(0));
            line.extend(br#","flush",[]]"#);
        }
        let request: Request = serde_json::from_slice(&line)?;
        let mut cell_numbers = vec![0_i64; request.cell_number_count.min(MAX_CELL_NUMBERS) as usize];
        requests.read_exact(bytemuck::cast_slice_mut(&mut cell_numbers))?;
        let mut outcome = answer(session, &calls, &cell_numbers, request);
        if is_too_long {
            outcome = outcome.and(Err(memory::exceeded(&session.options, "the call's data")));
        }
        write_reply(&mut answers, outcome)?;
        line.clear();
        // The module may send several requests before it waits, and their replies are sent together.
        if requests.buffer().is_empty() {
            answers.flush()?;
        }
    }
}

/// Waits for Python to exit. After a stop request, the script's next call raises `KeyboardInterrupt`, and it has the
/// [`GRACE_PERIOD`] to clean up and end by itself. Python is killed if it is still running after that.
///
/// Nothing is ever sent to `serving_ended`. Its sender is dropped when [`serve`] returns, which ends a wait on it early.
fn wait_or_kill(child: &mut Child, progress: &Progress, serving_ended: &Receiver<()>) -> io::Result<ExitStatus> {
    while serving_ended.recv_timeout(POLL_INTERVAL) == Err(RecvTimeoutError::Timeout) && !progress.is_cancelled() {}
    // This returns at once unless the script has been asked to stop and is still running.
    serving_ended.recv_timeout(GRACE_PERIOD).ok();
    // Python closes the pipe just before it exits, but the script's own threads may keep it running.
    while child.try_wait()?.is_none() && !progress.is_cancelled() {
        std::thread::sleep(Duration::from_millis(1));
    }
    child.kill().and_then(|()| child.wait())
}

/// Runs a script, and returns when Python has exited.
pub(super) fn run(script: &Script, session: &mut Session) -> Result<()> {
    let folder = tempfile::tempdir().map_err(script_error)?;
    let mut child = start(folder.path(), script, session.frontend.is_watching())?;
    let (Some(requests), Some(answers)) = (child.stdout.take(), child.stdin.take()) else {
        return Err(script_error("cannot connect to Python's standard input and output"));
    };
    let progress = session.progress.clone();
    let (serving, serving_ended) = mpsc::channel();
    let status = std::thread::scope(|scope| {
        let watcher = scope.spawn(move || wait_or_kill(&mut child, &progress, &serving_ended));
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
