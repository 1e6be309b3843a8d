//! Tests the terminal view and the progress bar in a pseudo-terminal.
#![cfg(target_os = "linux")]

mod common;

use common::{PROGRAM, Sandbox, wait_until};
use portable_pty::{Child, CommandBuilder, MasterPty, PtySize};
use std::io::{Read, Write};
use std::sync::{Arc, Mutex};

struct Terminal {
    child: Box<dyn Child + Send + Sync>,
    master: Box<dyn MasterPty + Send>,
    keyboard: Box<dyn Write + Send>,
    screen: Arc<Mutex<vt100::Parser>>,
    modes: String,
}

impl Terminal {
    fn run(sandbox: &Sandbox, arguments: &str) -> Self {
        let pair =
            portable_pty::native_pty_system().openpty(PtySize { rows: 24, cols: 100, ..PtySize::default() }).unwrap();
        let mut command = CommandBuilder::new(PROGRAM);
        command.args(arguments.split_whitespace());
        command.env_clear();
        command.env("TERM", "xterm-256color");
        command.env("HOME", sandbox.path(""));
        command.cwd(sandbox.path(""));
        let master = pair.master;
        let screen = Arc::new(Mutex::new(vt100::Parser::new(24, 100, 0)));
        let mut output = master.try_clone_reader().unwrap();
        let shown = screen.clone();
        let modes = format!("{:?}", master.get_termios());
        std::thread::spawn(move || {
            let mut bytes = [0; 4096];
            while let Ok(count @ 1..) = output.read(&mut bytes) {
                shown.lock().unwrap().process(&bytes[..count]);
            }
        });
        Self {
            child: pair.slave.spawn_command(command).unwrap(),
            keyboard: master.take_writer().unwrap(),
            master,
            screen,
            modes,
        }
    }

    fn text(&self) -> String {
        self.screen.lock().unwrap().screen().contents()
    }

    fn expect(&self, words: &str) {
        wait_until(&format!("the screen showed {words:?}"), || self.text().contains(words));
    }

    fn press(&mut self, keys: &str) {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
    }

    fn expect_clean_end(mut self, status: u32) {
        assert_eq!(self.child.wait().unwrap().exit_code(), status);
        wait_until("the screen was restored", || {
            let parser = self.screen.lock().unwrap();
            !parser.screen().alternate_screen() && !parser.screen().hide_cursor()
        });
        assert_eq!(format!("{:?}", self.master.get_termios()), self.modes);
    }
}

#[test]
fn without_a_display_the_world_plays_in_the_terminal_and_responds_to_keys() {
    let sandbox = Sandbox::new();
    sandbox.write("row.rle", "3o!");
    let mut terminal = Terminal::run(&sandbox, "row.rle --paused");
    for (keys, words) in
        [("", "there is no display"), ("", "▀▀▀"), (" ", "generation 1  population 3  paused"), (" ", "▀▀▀")]
    {
        terminal.press(keys);
        terminal.expect(words);
    }
    let column = |terminal: &Terminal| terminal.text().lines().find_map(|line| line.find('▀'));
    let before = column(&terminal).unwrap();
    terminal.press("\x1b[C");
    wait_until("it had panned", || column(&terminal) == Some(before - 8));
    terminal.press("+\r");
    terminal.expect("60 gen/s");
    terminal.press("q");
    terminal.expect_clean_end(0);
}

#[test]
fn watching_ends_at_its_generation_or_on_ctrl_c_or_a_signal() {
    let sandbox = Sandbox::new();
    Terminal::run(&sandbox, "run glider --watch -g 4 -o end.rle").expect_clean_end(0);
    assert_eq!(sandbox.open("end.rle").generation, 4.into());
    for is_signal in [false, true] {
        let mut terminal = Terminal::run(&sandbox, "run glider --watch");
        terminal.expect("population 5");
        if is_signal {
            sandbox
                .command("sh")
                .args(["-c", &format!("kill {}", terminal.child.process_id().unwrap())])
                .status()
                .unwrap();
        } else {
            terminal.press("\x03");
        }
        terminal.expect_clean_end(130);
    }
}

#[test]
fn a_long_run_shows_its_progress() {
    let sandbox = Sandbox::new();
    let mut terminal = Terminal::run(&sandbox, "run --size 500x500 --rule Seeds --soup 20 -g 1e15");
    terminal.expect("running");
    terminal.press("\x03");
    terminal.expect("population");
    terminal.expect_clean_end(130);
}

#[test]
fn closing_the_terminal_ends_the_run_and_writes_its_file() {
    let sandbox = Sandbox::new();
    let pair = portable_pty::native_pty_system().openpty(PtySize::default()).unwrap();
    let mut command = CommandBuilder::new(PROGRAM);
    command.args(["run", "glider", "--watch", "-o", "end.rle"]);
    command.cwd(sandbox.path(""));
    let mut child = pair.slave.spawn_command(command).unwrap();
    let mut output = pair.master.try_clone_reader().unwrap();
    let mut screen = vt100::Parser::default();
    while screen.screen().contents().split("generation ").nth(1).is_none_or(|rest| rest.starts_with('0')) {
        let mut bytes = [0; 4096];
        let count = output.read(&mut bytes).unwrap();
        screen.process(&bytes[..count]);
    }
    drop((output, pair));
    wait_until("it had ended", || child.try_wait().unwrap().is_some());
    assert_eq!(sandbox.open("end.rle").pattern.population(), 5_u8.into());
}
