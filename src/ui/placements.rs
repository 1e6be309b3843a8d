//! The gallery of a ghost's placements, grouped by what becomes of it.

use super::Interface;
use super::commands::Page;
use super::style::MARKER;
use super::widgets::{icon_button, miniature, note, section, thumbnail};
use crate::construction::{Group, Outcome, PlacementSearch};
use crate::editor::command::Command;
use crate::{Pattern, text};
use egui::{Label, ProgressBar, RichText, Sense, Ui, UiBuilder};
use lucide_icons::Icon;
use std::collections::BTreeMap;

const MAX_ROWS: usize = 200;

#[derive(Default)]
pub(super) struct GalleryForm {
    /// The page that the gallery has taken the place of. It is `None` if the side panel was closed.
    page_before: Option<Page>,
    /// For each outcome, how often the user has asked for its next placement.
    steps: BTreeMap<Outcome, usize>,
    /// The cells of the placement whose row is pointed at in this frame.
    pointed: Option<Pattern>,
}

impl Interface {
    pub(super) fn open_gallery(&mut self) {
        let page_before = if self.page == Some(Page::Placements) { self.gallery.page_before } else { self.page };
        self.gallery = GalleryForm { page_before, ..GalleryForm::default() };
        self.page = Some(Page::Placements);
    }

    /// Returns the page that is open apart from the gallery.
    pub(super) fn lasting_page(&self) -> Option<Page> {
        if self.page == Some(Page::Placements) { self.gallery.page_before } else { self.page }
    }

    /// Shows the placement that is pointed at on the canvas, and closes the gallery once there are no placements.
    pub(super) fn follow_gallery(&mut self) {
        let pointed = self.gallery.pointed.take();
        match self.workspace.placements() {
            Some(placements) if placements.shown != pointed => self.perform(Command::ShowPlacement(pointed)),
            None if !self.workspace.is_trying_placements() => self.page = self.lasting_page(),
            _ => {}
        }
    }

    pub(super) fn show_placements(&mut self, ui: &mut Ui) {
        section(ui, "Every placement");
        let gallery = self.workspace.placements().map(|placements| placements.gallery().clone()).unwrap_or_default();
        let is_trying = self.workspace.is_trying_placements();
        if is_trying {
            ui.horizontal(|ui| {
                let done = gallery.tried as f32 / gallery.total.max(1) as f32;
                ui.add(ProgressBar::new(done).desired_width(ui.available_width() - 60.0).desired_height(8.0));
                if ui.button("Stop").accessible_name("Stop trying placements").clicked() {
                    self.perform(Command::StopTryingPlacements);
                }
            });
        }
        if gallery.total == 0 {
            return note(ui, if is_trying { "Running the world around the area…" } else { "No placement was tried." });
        }
        ui.strong(format!("Tried {} of {}", text::grouped(gallery.tried), text::grouped(gallery.total)));
        note(
            ui,
            format!(
                "Of these, {} met nothing within {} generations, and {} did not fit.",
                text::grouped(gallery.untouched),
                text::grouped(PlacementSearch::HORIZON),
                text::grouped(gallery.blocked)
            ),
        );
        let groups = gallery.groups();
        if !groups.is_empty() {
            section(ui, "What becomes of the ghost");
            note(ui, "Point at a row to see it on the canvas. Click to place it.");
        }
        for &(outcome, group) in groups.iter().take(MAX_ROWS) {
            self.show_outcome(ui, outcome, group);
        }
        if groups.len() > MAX_ROWS {
            note(ui, format!("And {}.", text::counted(groups.len() - MAX_ROWS, "larger outcome")));
        }
    }

    fn show_outcome(&mut self, ui: &mut Ui, outcome: &Outcome, group: &Group) {
        let index = self.gallery.steps.get(outcome).map_or(0, |steps| steps % group.placements.len());
        let placement = &group.placements[index];
        let words = outcome.to_string();
        let mut steps_on = false;
        let row = ui.scope_builder(UiBuilder::new().id_salt(&words).sense(Sense::click()), |ui| {
            let is_lit = ui.response().contains_pointer() || ui.response().has_focus();
            let fill = if is_lit { ui.visuals().widgets.inactive.bg_fill } else { ui.visuals().faint_bg_color };
            let border = if ui.response().has_focus() { MARKER } else { egui::Color32::TRANSPARENT };
            egui::Frame::new().fill(fill).stroke((2.0, border)).corner_radius(7).inner_margin(3).show(ui, |ui| {
                ui.horizontal_top(|ui| {
                    let is_in_view = ui.clip_rect().expand(60.0).contains(ui.cursor().min);
                    let picture = if is_in_view { miniature(&placement.remains) } else { Default::default() };
                    thumbnail(ui, &picture, self.workspace.tab().palette(), 50.0);
                    ui.vertical(|ui| {
                        ui.set_width(ui.available_width() - 38.0);
                        ui.spacing_mut().item_spacing.y = 1.0;
                        ui.add(Label::new(RichText::new(text::capitalised(&words)).strong()).wrap());
                        note(ui, format!("Placement {} of {}", index + 1, text::grouped(group.count)));
                    });
                    let name = format!("Next placement that {words}");
                    let next =
                        ui.add_enabled_ui(group.count > 1, |ui| icon_button(ui, Icon::ChevronRight, &name, false));
                    steps_on = next.inner.on_hover_text("Show the next placement with this outcome").clicked();
                });
            });
            is_lit
        });
        let role = egui::accesskit::Role::Button;
        row.response.widget_info(|| egui::WidgetInfo::labeled(role, true, format!("Place it so that it {words}")));
        if steps_on {
            *self.gallery.steps.entry(outcome.clone()).or_default() += 1;
        }
        if row.response.clicked() {
            row.response.surrender_focus();
            self.perform(Command::ShowPlacement(Some(placement.cells.clone())));
            self.perform(Command::Place);
        } else if row.inner {
            self.gallery.pointed = Some(placement.cells.clone());
        }
    }
}
