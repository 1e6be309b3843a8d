//! Runs the built program in a folder of its own.
#![allow(dead_code, reason = "each test program uses its own part of this")]

use lifeloom::format::{self, Document, ReadOptions};
use std::path::PathBuf;
use std::process::{Child, Command, Output};
use std::time::{Duration, Instant};

pub(crate) const PROGRAM: &str = env!("CARGO_BIN_EXE_lifeloom");

/// A child process that is killed when the test ends.
pub(crate) struct Process(pub Child);

impl Drop for Process {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}

pub(crate) struct Sandbox(tempfile::TempDir);

impl Sandbox {
    pub(crate) fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, text: &str) {
        std::fs::write(self.path(name), text).unwrap();
    }

    pub(crate) fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub(crate) fn open(&self, name: &str) -> Document {
        format::open(self.path(name), &ReadOptions::default()).unwrap()
    }

    /// Returns a command that has no display, and cannot see the user's own settings.
    pub(crate) fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path()).env("HOME", self.0.path()).env("XDG_RUNTIME_DIR", self.0.path());
        for name in [
            "DISPLAY",
            "WAYLAND_DISPLAY",
            "WAYLAND_SOCKET",
            "XDG_CONFIG_HOME",
            "XDG_DATA_HOME",
            "XDG_CACHE_HOME",
            "DBUS_SESSION_BUS_ADDRESS",
        ] {
            command.env_remove(name);
        }
        command
    }

    pub(crate) fn lifeloom(&self, arguments: &str) -> Command {
        let mut command = self.command(PROGRAM);
        command.args(arguments.split_whitespace());
        command
    }

    /// Runs a command that must succeed, and returns what it prints.
    pub(crate) fn output(&self, arguments: &str) -> String {
        let Output { status, stdout, stderr } = self.lifeloom(arguments).output().unwrap();
        assert!(status.success(), "{arguments}: {}", String::from_utf8_lossy(&stderr));
        String::from_utf8(stdout).unwrap()
    }

    pub(crate) fn json(&self, arguments: &str) -> serde_json::Value {
        serde_json::from_str(&self.output(&format!("{arguments} --json"))).unwrap()
    }
}

/// Waits until a condition holds. The time limit only turns a hang into a failure.
pub(crate) fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(90), "timed out waiting until {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// Returns the position and state of each cell, row by row.
pub(crate) fn cells(document: &Document) -> Vec<(i64, i64, u8)> {
    let mut cells: Vec<_> = document
        .pattern
        .cells()
        .map(|(at, state)| (at.x.try_into().unwrap(), at.y.try_into().unwrap(), state))
        .collect();
    cells.sort_by_key(|&(x, y, _)| (y, x));
    cells
}

/// Returns the cells, moved so that the first is at the origin.
pub(crate) fn shape(document: &Document) -> Vec<(i64, i64, u8)> {
    let cells = cells(document);
    cells.iter().map(|&(x, y, state)| (x - cells[0].0, y - cells[0].1, state)).collect()
}
