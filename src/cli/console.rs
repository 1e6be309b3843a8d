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

pub(super) const INTERRUPTED: u8 = 130;

pub(super) fn print(line: impl Display) -> Result<()> {
    let mut out = Piped(io::stdout().lock());
    out.write_all(format!("{line}\n").as_bytes()).and_then(|()| out.flush()).context("cannot write to standard output")
}

fn takes_escape_codes() -> bool {
    // Asking also switches them on.
    #[cfg(windows)]
    if !crossterm::ansi_support::supports_ansi() {
        return false;
    }
    io::IsTerminal::is_terminal(&io::stderr())
}

/// A message for people. If even that cannot be written, there is nobody left to tell.
pub(super) fn say(message: impl Display) {
    let lines: Vec<String> = message.to_string().lines().map(text::printable).collect();
    let wipe = if takes_escape_codes() { "\r\x1b[K" } else { "" };
    writeln!(io::stderr(), "{wipe}{}", lines.join("\n")).ok();
}

pub(super) fn warn(warning: impl Display) {
    say(format_args!("warning: {warning}"));
}

/// Empty at the end of the input, and `None` after Ctrl+C.
pub(super) fn read_line() -> Option<String> {
    const LONGEST_LINE: u64 = 1 << 20;
    let (sender, line) = mpsc::channel();
    std::thread::spawn(move || {
        let mut line = Vec::new();
        io::stdin().lock().take(LONGEST_LINE).read_until(b'\n', &mut line).ok();
        sender.send(String::from_utf8_lossy(&line).into_owned())
    });
    std::iter::repeat_with(|| line.recv_timeout(Duration::from_millis(50)).ok())
        .take_while(|_| !interruption().is_cancelled())
        .find_map(|line| line)
}

/// Ends the process while other threads may still be inside a graphics driver.
pub(super) fn exit_at_once(status: u8) -> ! {
    #[cfg(target_os = "linux")]
    #[expect(unsafe_code, reason = "an ordinary exit runs Mesa's destructors under a compiling thread, which crashes")]
    // SAFETY: it takes a number and never returns. All output is flushed where it is written.
    unsafe {
        libc::_exit(status.into())
    }
    #[cfg(not(target_os = "linux"))]
    std::process::exit(status.into())
}

/// Cancelled by Ctrl+C, once [`catch_interrupts`] has been called.
pub(super) fn interruption() -> &'static Progress {
    static INTERRUPTION: LazyLock<Progress> = LazyLock::new(Progress::default);
    &INTERRUPTION
}

static WAKE: Mutex<Option<Box<dyn Fn() + Send>>> = Mutex::new(None);

/// Catches Ctrl+C for a thread that sleeps, and so has to be woken to notice.
pub(super) fn on_interrupt(wake: Box<dyn Fn() + Send>) {
    *lock(&WAKE) = Some(wake);
    catch_interrupts();
}

/// An interrupted job still writes its output, but not if no one takes it.
fn end_if_stuck() {
    while !files::is_stuck_on_pipe(Duration::from_secs(1)) {}
    raw_mode::restore_terminal();
    exit_at_once(INTERRUPTED)
}

/// From now on the first Ctrl+C only cancels. Until then it ends the process, as suits a blocked read.
pub(super) fn catch_interrupts() -> &'static Progress {
    static INSTALL: Once = Once::new();
    INSTALL.call_once(|| {
        let mut first = None;
        // `timeout` and some shells send one interrupt twice, which is no reason to give up the output.
        let handler = move || match first.get_or_insert_with(std::time::Instant::now).elapsed() {
            waited if waited < Duration::from_millis(500) => {
                interruption().cancel();
                lock(&WAKE).iter().for_each(|wake| wake());
                std::thread::spawn(end_if_stuck);
            }
            _ => {
                raw_mode::restore_terminal();
                exit_at_once(INTERRUPTED)
            }
        };
        ctrlc::set_handler(handler).unwrap_or_else(|error| log::warn!("cannot catch Ctrl+C: {error}"));
    });
    interruption()
}

/// Runs `job`, with a bar on a terminal if it takes long.
pub(super) fn with_bar<T>(doing: &'static str, progress: &Progress, job: impl FnOnce() -> T) -> T {
    progress.report(0.0);
    if !io::IsTerminal::is_terminal(&io::stderr()) {
        return job();
    }
    std::thread::scope(|scope| {
        let (_running, ended) = mpsc::channel::<()>();
        scope.spawn(move || {
            let lasts = |milliseconds| {
                ended.recv_timeout(Duration::from_millis(milliseconds)) == Err(RecvTimeoutError::Timeout)
            };
            if lasts(400) {
                let style = ProgressStyle::with_template("{msg} {wide_bar} {percent:>3}% {elapsed}");
                let bar = ProgressBar::new(1000)
                    .with_message(doing)
                    .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
                while lasts(100) {
                    bar.set_position((progress.fraction() * 1000.0) as u64);
                    bar.tick();
                }
                bar.finish_and_clear();
            }
        });
        job()
    })
}
