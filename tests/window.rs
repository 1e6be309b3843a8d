//! Drives the real window with xdotool, on a virtual display.
#![cfg(target_os = "linux")]

mod common;

use common::{Process, Sandbox, cells, shape, wait_until};
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

const EMPTY: &str = "x = 0, y = 0, rule = B3/S23:P21,21\n!\n";

struct Desktop {
    window: String,
    program: Option<Process>,
    /// The window manager and the display, in the order in which they end.
    servers: Vec<Process>,
    display: String,
    sandbox: Sandbox,
}

impl Desktop {
    fn new(pattern: &str) -> Self {
        let sandbox = Sandbox::new();
        sandbox.write("work.rle", pattern);
        let arguments = ["-displayfd", "1", "-screen", "0", "2000x1300x24", "-noreset"];
        let mut server = Process(
            sandbox
                .command("Xvfb")
                .args(arguments)
                .stdout(Stdio::piped())
                .stderr(Stdio::null())
                .spawn()
                .expect("Xvfb is installed"),
        );
        let number = BufReader::new(server.0.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
        let mut desktop = Self {
            window: String::new(),
            program: None,
            servers: vec![server],
            display: format!(":{number}"),
            sandbox,
        };
        // With its default bindings the window manager delays each click, so the pointer has moved on when it arrives.
        desktop.sandbox.write("rc.xml", "<openbox_config><mouse></mouse></openbox_config>");
        let manager = desktop
            .command("openbox")
            .args(["--config-file", "rc.xml", "--startup", "touch managed"])
            .stderr(Stdio::null())
            .spawn()
            .expect("openbox is installed");
        desktop.servers.insert(0, Process(manager));
        wait_until("the window manager ran", || desktop.sandbox.path("managed").exists());
        desktop
    }

    fn command(&self, program: &str) -> Command {
        let mut command = self.sandbox.command(program);
        command.env("DISPLAY", &self.display);
        command
    }

    fn start(&mut self, arguments: &str, environment: &[(&str, &str)]) {
        self.program = None;
        let mut command = self.command(common::PROGRAM);
        self.program = Some(Process(
            command.args(arguments.split_whitespace()).envs(environment.iter().copied()).spawn().unwrap(),
        ));
        let search =
            format!("search --all --onlyvisible --pid {} --name Lifeloom", self.program.as_ref().unwrap().0.id());
        wait_until("the window opened", || !self.xdotool(&search).is_empty());
        self.window = self.xdotool(&search);
        self.xdotool("windowactivate --sync WINDOW");
    }

    fn xdotool(&self, script: &str) -> String {
        let output = self
            .command("xdotool")
            .args(script.replace("WINDOW", &self.window).split_whitespace())
            .output()
            .expect("xdotool is installed");
        String::from_utf8(output.stdout).unwrap().trim().into()
    }

    fn expect_title(&self, title: &str) {
        wait_until(&format!("the title was {title}"), || self.xdotool("getwindowname WINDOW") == title);
    }

    /// Saves, and waits until the file has been written.
    fn save(&self) -> lifeloom::format::Document {
        std::fs::remove_file(self.sandbox.path("work.rle")).unwrap();
        // A key that comes while the window manager is still handing the focus over is lost.
        let mut turns = (0..150).cycle();
        wait_until("it was saved", || {
            if turns.next() == Some(0) {
                self.xdotool("key ctrl+s");
            }
            self.sandbox.path("work.rle").exists()
        });
        self.expect_title("work.rle - Lifeloom");
        self.sandbox.open("work.rle")
    }

    /// With the controls hidden and the grid fitted, where each cell lies follows from the window's size.
    fn paint(&self, from: (i64, i64), to: (i64, i64), scale: f64) {
        let (width, height) = (1280.0 * scale, 800.0 * scale);
        let cell = (28.0 * scale).floor();
        let [from, to] = [from, to].map(|(x, y)| {
            format!("mousemove --window WINDOW {} {}", width / 2.0 + x as f64 * cell, height / 2.0 + y as f64 * cell)
        });
        self.xdotool(&format!("{from} mousedown 1 {to} mouseup 1"));
    }

    /// A completed save shows that the window has drawn a frame since the last key.
    fn fill_window_with_grid(&self) {
        for key in ["h", "shift+f"] {
            self.xdotool(&format!("key {key}"));
            self.save();
        }
    }
}

#[test]
#[ignore = "needs Xvfb, openbox, xdotool and a graphics adapter"]
fn painting_and_stepping_reach_the_saved_file_at_any_scale() {
    for (scale, backend) in [("1", "vulkan"), ("1.5", "gl")] {
        let mut desktop = Desktop::new(EMPTY);
        desktop
            .start("work.rle --paused --engine gpu", &[("WINIT_X11_SCALE_FACTOR", scale), ("WGPU_BACKEND", backend)]);
        desktop.expect_title("work.rle - Lifeloom");
        desktop.fill_window_with_grid();
        desktop.paint((6, -8), (8, -8), scale.parse().unwrap());
        desktop.expect_title("*work.rle - Lifeloom");
        desktop.xdotool("key space");
        let saved = desktop.save();
        assert_eq!(
            (cells(&saved), saved.generation),
            (vec![(7, -9, 1), (7, -8, 1), (7, -7, 1)], 1.into()),
            "at scale {scale}"
        );
    }
}

#[test]
#[ignore = "needs Xvfb, openbox, xdotool and a graphics adapter"]
fn undo_takes_back_one_stroke_and_a_crash_loses_none() {
    let mut desktop = Desktop::new(EMPTY);
    desktop.start("work.rle --paused", &[]);
    desktop.fill_window_with_grid();
    desktop.paint((0, 0), (1, 0), 1.0);
    desktop.paint((-9, 5), (9, 5), 1.0);
    desktop.xdotool("key ctrl+z");
    assert_eq!(cells(&desktop.save()), [(0, 0, 1), (1, 0, 1)]);

    desktop.paint((3, 3), (3, 3), 1.0);
    let folder = desktop.sandbox.path(".local/share/lifeloom/recovery");
    let is_recovery = |file: std::fs::DirEntry| file.path().extension().is_some_and(|extension| extension == "pattern");
    wait_until("there was a recovery file", || {
        std::fs::read_dir(&folder).into_iter().flatten().flatten().any(is_recovery)
    });
    desktop.start("--paused", &[]);
    desktop.xdotool("key Return");
    desktop.expect_title("*work.rle - Lifeloom");
    assert_eq!(cells(&desktop.save()), [(0, 0, 1), (1, 0, 1), (3, 3, 1)]);
}

#[test]
#[ignore = "needs Xvfb, openbox, xdotool, xclip and a graphics adapter"]
fn the_system_clipboard_works_both_ways() {
    let mut desktop = Desktop::new(EMPTY);
    desktop.sandbox.write("post.txt", "[code]\r\nx = 3, y = 3, rule = B3/S23\r\nbo$2bo$3o!\r\n[/code]");
    let _owner = Process(
        desktop
            .command("xclip")
            .args(["-quiet", "-selection", "clipboard", "post.txt"])
            .stderr(Stdio::null())
            .spawn()
            .expect("xclip is installed"),
    );
    let clipboard = |desktop: &Desktop| {
        String::from_utf8(desktop.command("xclip").args(["-o", "-selection", "clipboard"]).output().unwrap().stdout)
            .unwrap()
    };
    wait_until("the clipboard was filled", || clipboard(&desktop).contains("[code]"));
    desktop.start("work.rle --paused", &[]);
    desktop.xdotool("key ctrl+v");
    desktop.save();
    desktop.paint((0, 0), (0, 0), 1.0);
    desktop.expect_title("*work.rle - Lifeloom");
    assert_eq!(shape(&desktop.save()), shape(&desktop.sandbox.open("post.txt")));
    desktop.xdotool("key ctrl+c");
    wait_until("it had copied", || {
        clipboard(&desktop).starts_with("#CXRLE") && clipboard(&desktop).ends_with("bo$2bo$3o!\n")
    });
}

#[test]
#[ignore = "needs Xvfb, openbox, xdotool and a graphics adapter"]
fn it_runs_on_through_resizing_and_minimising_and_quits_cleanly() {
    let mut desktop = Desktop::new("x = 3, y = 3, rule = B3/S23:T64,64\nbo$2bo$3o!");
    desktop.start("work.rle --engine gpu", &[]);
    for change in [
        "windowsize WINDOW 1 1",
        "windowsize WINDOW 1900 40",
        "windowsize WINDOW 60 1200",
        "windowminimize --sync WINDOW",
        "windowsize WINDOW 800 600",
    ] {
        desktop.xdotool(&format!("{change} sleep 0.3"));
    }
    desktop.xdotool("windowactivate --sync WINDOW");
    let saved = desktop.save();
    assert!(saved.generation > 0.into() && cells(&saved).len() == 5);
    desktop.xdotool("key ctrl+q");
    assert!(desktop.program.as_mut().unwrap().0.wait().unwrap().success());
    desktop.start("--paused", &[]);
    wait_until("it had the size that it was left at", || {
        desktop.xdotool("getwindowgeometry WINDOW").ends_with("800x600")
    });
}

#[test]
#[ignore = "needs Xvfb and openbox"]
fn without_an_adapter_it_names_the_driver() {
    let output = Desktop::new(EMPTY).command(common::PROGRAM).env("WGPU_BACKEND", "noop").output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.code() == Some(1) && message.contains("mesa-vulkan-drivers"), "{message}");
}
