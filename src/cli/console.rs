//! Standard output and error, the progress bar, and Ctrl+C.

use super::raw_mode;
use crate::files::{self, Piped};
use crate::sync::lock;
use crate::{Progress, text};
use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressStyle};
use std::fmt::Display;
use std::io::{self, BufRead, Read, Write};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{LazyLock, Mutex, Once};
use std::time::Duration;

/// The exit status after Ctrl+C.
pub(super) const INTERRUPTED: u8 = 130;

pub(super) fn print(line: impl Display) -> Result<()> {
    let mut out = Piped(io::stdout().lock());
    out.write_all(format!("{line}\n").as_bytes()).and_then(|()| out.flush()).context("cannot write to standard output")
}

fn supports_escape_codes() -> bool {
    // On Windows this query also turns escape codes on.
    #[cfg(windows)]
    if !crossterm::ansi_support::supports_ansi() {
        return false;
    }
    io::IsTerminal::is_terminal(&io::stderr())
}

/// Writes a message to standard error. A failure is ignored, because there is nowhere left to report it.
pub(super) fn say(message: impl Display) {
    let lines: Vec<String> = message.to_string().lines().map(text::printable).collect();
    let clear_line = if supports_escape_codes() { "\r\x1b[K" } else { "" };
    writeln!(io::stderr(), "{clear_line}{}", lines.join("\n")).ok();
}

pub(super) fn warn(warning: impl Display) {
    say(format_args!("warning: {warning}"));
}

/// Reads a line from standard input. Returns an empty string at the end of the input, and `None` after Ctrl+C.
pub(super) fn read_line() -> Option<String> {
    const MAX_LINE_BYTES: u64 = 1 << 20;
    let (sender, line) = mpsc::channel();
    std::thread::spawn(move || {
        let mut line = Vec::new();
        io::stdin().lock().take(MAX_LINE_BYTES).read_until(b'\n', &mut line).ok();
        sender.send(String::from_utf8_lossy(&line).into_owned())
    });
    while !interruption().is_cancelled() {
        if let Ok(line) = line.recv_timeout(Duration::from_millis(50)) {
            return Some(line);
        }
    }
    None
}

/// Ends the process while other threads may still be inside a graphics driver.
pub(super) fn exit_at_once(status: u8) -> ! {
    #[cfg(target_os = "linux")]
    #[expect(unsafe_code, reason = "an ordinary exit runs Mesa's destructors under a compiling thread, which crashes")]
    // SAFETY: `_exit` has no preconditions. No output is lost, because every write is flushed at once.
    unsafe {
        libc::_exit(status.into())
    }
    #[cfg(not(target_os = "linux"))]
    std::process::exit(status.into())
}

/// Returns the handle that Ctrl+C cancels, once [`catch_interrupts`] has been called.
pub(super) fn interruption() -> &'static Progress {
    static INTERRUPTION: LazyLock<Progress> = LazyLock::new(Progress::default);
    &INTERRUPTION
}

static WAKE: Mutex<Option<Box<dyn Fn() + Send>>> = Mutex::new(None);

/// Catches Ctrl+C, and calls `wake` so that a sleeping thread notices it.
pub(super) fn on_interrupt(wake: Box<dyn Fn() + Send>) {
    *lock(&WAKE) = Some(wake);
    catch_interrupts();
}

/// Exits once output is blocked on a pipe. An interrupted job still writes its output, and would otherwise hang there.
fn exit_if_blocked_on_pipe() {
    while !files::is_stuck_on_pipe(Duration::from_secs(1)) {}
    raw_mode::restore_terminal();
    exit_at_once(INTERRUPTED)
}

/// Makes the first Ctrl+C cancel the job instead of ending the process. Call this after reading the input, since a
/// blocked read cannot be cancelled.
pub(super) fn catch_interrupts() -> &'static Progress {
    static INSTALL: Once = Once::new();
    INSTALL.call_once(|| {
        let mut first = None;
        let handler = move || {
            // `timeout` and some shells send one interrupt twice, so only a later one abandons the output.
            let since_first = first.get_or_insert_with(std::time::Instant::now).elapsed();
            if since_first >= Duration::from_millis(500) {
                raw_mode::restore_terminal();
                exit_at_once(INTERRUPTED);
            }
            interruption().cancel();
            if let Some(wake) = &*lock(&WAKE) {
                wake();
            }
            std::thread::spawn(exit_if_blocked_on_pipe);
        };
        ctrlc::set_handler(handler).unwrap_or_else(|error| log::warn!("cannot catch Ctrl+C: {error}"));
    });
    interruption()
}

/// Runs `job`, and shows a progress bar if it takes long and standard error is a terminal.
pub(super) fn with_bar<T>(label: &'static str, progress: &Progress, job: impl FnOnce() -> T) -> T {
    progress.report(0.0);
    if !io::IsTerminal::is_terminal(&io::stderr()) {
        return job();
    }
    std::thread::scope(|scope| {
        let (_running, ended) = mpsc::channel::<()>();
        scope.spawn(move || {
            let is_running_after = |milliseconds| {
                ended.recv_timeout(Duration::from_millis(milliseconds)) == Err(RecvTimeoutError::Timeout)
            };
            if is_running_after(400) {
                let style = ProgressStyle::with_template("{msg} {wide_bar} {percent:>3}% {elapsed}");
                let bar = ProgressBar::new(1000)
                    .with_message(label)
                    .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
                while is_running_after(100) {
                    bar.set_position((progress.fraction() * 1000.0) as u64);
                    bar.tick();
                }
                bar.finish_and_clear();
            }
        });
        job()
    })
}
