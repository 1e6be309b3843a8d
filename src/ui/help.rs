//! The sheet that lists every key and what the mouse does.

use super::Interface;
use super::commands::{Action, Dialog};
use super::keymap::Keymap;
use super::widgets::section;
use egui::{RichText, ScrollArea, Ui};

const MOUSE: [(&str, &str); 10] = [
    ("Use the tool", "Left drag"),
    ("Paint without running it", "Shift+drag"),
    ("Erase", "Right drag"),
    ("Select an object", "Double click"),
    ("Add to the selection", "Shift+drag"),
    ("Subtract from the selection", "Ctrl+drag"),
    ("Pan", "Middle drag, two fingers"),
    ("Zoom", "Wheel, pinch"),
    ("Move into the controls", "Shift+Tab"),
    ("Move back to the canvas", "Esc"),
];

/// A heading, and under it what can be done and how.
struct Topic {
    title: &'static str,
    lines: Vec<(String, String)>,
}

fn topics(keymap: &Keymap) -> Vec<Topic> {
    let mut topics =
        vec![Topic { title: "Mouse and focus", lines: MOUSE.map(|(what, how)| (what.into(), how.into())).into() }];
    for group in keymap.bindings.chunk_by(|a, b| a.group == b.group) {
        let lines = group.iter().map(|binding| (binding.label.clone(), keymap.key_for(&binding.action)));
        let lines: Vec<_> = lines.filter(|(_, key)| !key.is_empty()).collect();
        if !lines.is_empty() {
            topics.push(Topic { title: group[0].group, lines });
        }
    }
    topics
}

impl Interface {
    pub(super) fn show_help(&mut self, ui: &mut Ui) {
        show_keys(ui, &self.keymap);
        self.button_for(ui, Action::Open(Dialog::Keys));
    }
}

fn show_keys(ui: &mut Ui, keymap: &Keymap) {
    /// A heading takes as much room as this many lines.
    const HEADING_LINES: usize = 2;
    let topics = topics(keymap);
    let total_lines: usize = topics.iter().map(|topic| topic.lines.len() + HEADING_LINES).sum();
    ui.spacing_mut().scroll.floating_allocated_width = 16.0;
    let height = (ui.content_rect().height() - 180.0).max(60.0);
    ScrollArea::vertical().min_scrolled_height(height).max_height(height).show(ui, |ui| {
        ui.spacing_mut().item_spacing = egui::vec2(24.0, 0.0);
        ui.spacing_mut().interact_size.y = 22.0;
        ui.style_mut().override_font_id = Some(egui::FontId::proportional(15.0));
        let column_count = (ui.available_width() / 340.0).clamp(1.0, 3.0) as usize;
        ui.columns(column_count, |columns| {
            let mut lines_shown = 0;
            for Topic { title, lines } in &topics {
                let ui = &mut columns[(lines_shown + lines.len() / 2) * column_count / total_lines];
                lines_shown += lines.len() + HEADING_LINES;
                section(ui, title);
                for (what, how) in lines {
                    let keys = RichText::new(how).color(ui.visuals().hyperlink_color);
                    egui::Sides::new().shrink_left().truncate().show(ui, |ui| ui.label(what), |ui| ui.label(keys));
                }
            }
        });
    });
}
