//! Drives the real window under a Wayland compositor that has no screen.
#![cfg(target_os = "linux")]

mod common;

use common::{PROGRAM, Process, Sandbox, wait_until};
use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::process::CommandExt;
use std::process::Stdio;

const NOBODY: u32 = 65_534;

#[test]
#[ignore = "needs sway, wtype and an adapter"]
fn the_title_shows_unsaved_work_and_keys_reach_the_saved_file_at_scale_2() {
    let sandbox = Sandbox::new();
    sandbox.write("work.rle", "x = 3, y = 3\nbo$2bo$3o!\n");
    sandbox.write("sway.conf", "xwayland disable\noutput * resolution 1920x1200 scale 2\n");
    let mut sway = sandbox.command("sway");
    sway.args(["--config", "sway.conf"]).env("SWAYSOCK", sandbox.path("sway.sock")).stderr(Stdio::null());
    sway.envs([("WLR_BACKENDS", "headless"), ("WLR_RENDERER", "pixman"), ("WLR_LIBINPUT_NO_DEVICES", "1")]);
    // sway does not run as root, so in a container it runs as nobody.
    if sandbox.path("").metadata().unwrap().uid() == 0 {
        chown(sandbox.path(""), Some(NOBODY), Some(NOBODY)).unwrap();
        sway.uid(NOBODY).gid(NOBODY);
    }
    let _compositor = Process(sway.spawn().expect("sway is installed"));
    let has_title = |title: &str| {
        let tree = sandbox.command("swaymsg").args(["--socket", "sway.sock", "--type", "get_tree"]).output().unwrap();
        String::from_utf8_lossy(&tree.stdout).contains(&format!("\"{title}\""))
    };
    wait_until("the compositor ran", || has_title("root") && sandbox.path("wayland-1").exists());
    let client = |program: &str, arguments: &str| {
        Process(
            sandbox.command(program).env("WAYLAND_DISPLAY", "wayland-1").args(arguments.split(' ')).spawn().unwrap(),
        )
    };
    let _program = client(PROGRAM, "--paused work.rle");
    wait_until("the window opened", || has_title("work.rle - Lifeloom"));
    // Each run of wtype is a new keyboard, whose first keys the window may miss.
    let press_until = |keys: &str, title: &str| {
        wait_until(title, || has_title(title) || client("wtype", &format!("-s 300 {keys} -s 300")).0.wait().is_err());
    };
    press_until("-M ctrl -k a -m ctrl -s 100 -k Delete", "*work.rle - Lifeloom");
    press_until("-M ctrl -k s -m ctrl", "work.rle - Lifeloom");
    assert!(sandbox.open("work.rle").pattern.is_empty());
}
