//! The workspace, driven by commands and judged by cells and files.

mod fresh_worlds;
mod painting;
mod random;
mod rules;
mod scripts;
mod tabs;
mod work;
mod worlds;

use super::command::{Command, Reply};
use super::file_dialog::Purpose;
use super::question::{Answer, Question};
use super::source::Source;
use super::worker::Order;
use super::*;
use crate::editing::tools::Button;
use crate::format::{self, Document, ReadOptions};
use crate::simulation::pacing::Speed;
use crate::testing::{GLIDER, R_PENTOMINO, pattern, rule};
use crate::{BigInt, Options, Pattern, Point, Rect, Rule};
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

pub(crate) fn launch(cells: Pattern, text: &str) -> Launch {
    Launch {
        start: Document::new(cells, rule(text)).into(),
        more: Vec::new(),
        options: Options::default(),
        theme: None,
        speed: None,
        is_paused: true,
        is_opening: false,
        settings_path: None,
        recovery_folder: None,
        search_folder: None,
        to_open: Vec::new(),
        rules: Default::default(),
        rule_folder: None,
        has_file_dialogs: false,
    }
}

fn open(launch: Launch) -> Workspace {
    let mut workspace = Workspace::new(launch, Arc::new(|| {})).unwrap();
    workspace.wait_until(|workspace| workspace.tab().frame.picture.is_some());
    workspace
}

impl Workspace {
    /// The time limit only turns a hang into a failure.
    pub(crate) fn wait_until(&mut self, is_done: impl Fn(&Self) -> bool) {
        let start = Instant::now();
        loop {
            self.poll(Instant::now());
            // A window has given its canvases their size already.
            for id in self
                .shown()
                .into_iter()
                .filter(|_| self.tab().view.camera.size == [1.0; 2] || self.tab().view.next_camera_move.is_some())
                .collect::<Vec<_>>()
            {
                let size = Some(self.tab().view.camera.size).filter(|size| *size != [1.0; 2]);
                self.resize_and_move_camera(id, size.unwrap_or([400.0, 300.0]), 0.0);
            }
            self.request_frames();
            if is_done(self) {
                break;
            }
            assert!(
                start.elapsed() < Duration::from_secs(120),
                "it never happened; notices: {:?}",
                self.notice_texts()
            );
            std::thread::sleep(Duration::from_micros(200));
        }
    }

    pub(crate) fn settle(&mut self) {
        self.wait_until(|workspace| !workspace.is_working());
    }

    pub(crate) fn world(&mut self) -> (Pattern, Rule, BigInt) {
        self.settle();
        let document = self.tab_mut().snapshot(None)().unwrap().document;
        self.settle();
        (document.pattern, document.rule, document.generation)
    }

    pub(crate) fn notice_texts(&self) -> String {
        self.notices.all().iter().map(|notice| notice.text.as_str()).collect()
    }

    fn run_commands(&mut self, commands: impl IntoIterator<Item = Command>) {
        for command in commands {
            self.perform(command);
            self.settle();
        }
    }

    fn drag(&mut self, button: Button, from: (i64, i64), to: (i64, i64)) {
        let [from, to] = [from, to].map(|(x, y)| self.tab().view.camera.pixel_of(&Point::new(x, y), [0.5; 2]));
        for command in [
            Command::Press { at: from, button, is_shift_held: false },
            Command::PointAt(Some(to)),
            Command::Release(button),
        ] {
            self.perform(command);
        }
    }

    fn give_path(&mut self, purpose: Purpose, path: &Path) {
        self.run_commands([Command::Choose(purpose), Command::Answer(Answer::Path(path.to_str().unwrap().into()))]);
    }

    fn dot(&mut self, x: i64, y: i64) {
        self.drag(Button::Left, (x, y), (x, y));
    }

    fn names(&self) -> Vec<String> {
        self.tabs().iter().map(|tab| tab.file.name()).collect()
    }

    /// As if the delay had passed.
    fn write_recovery_files(&mut self) {
        for hours in [1, 2] {
            self.settle();
            self.poll(Instant::now() + Duration::from_secs(3600 * hours));
        }
        self.settle();
    }
}

fn saved(path: &Path) -> Pattern {
    format::open(path, &ReadOptions::default()).unwrap().pattern
}
