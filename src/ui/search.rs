//! The Soup search page: a gallery of what random soups have left, the rarest first.

use super::Interface;
use super::widgets::{field, glyph, note, section, thumbnail};
use crate::analysis::objects::Object;
use crate::editor::command::Command;
use crate::editor::source::Source;
use crate::format::Document;
use crate::format::hashsoup::SoupForm;
use crate::pattern::raster::{Raster, View};
use crate::search::{self, Find, Haul, Plan};
use crate::{Pattern, text};
use egui::{Button, ComboBox, Label, Popup, RichText, Sense, Ui, UiBuilder, vec2};
use lucide_icons::Icon;
use std::time::Duration;

const COLUMNS: usize = 3;
const TILE: f32 = 86.0;
const TILE_HEIGHT: f32 = TILE + 36.0;
const PHASE_TIME: Duration = Duration::from_millis(250);
const MOST_LISTED: usize = 10;

/// Returns one phase of an object, within the rectangle that holds all its phases.
fn picture(object: &Object, tick: usize) -> Raster {
    let area = object.envelope();
    let cells = &object.phases[tick % object.phases.len()];
    let [width, height] = [area.width(), area.height()].map(|side| side.min(200));
    let mut values = vec![0; (width * height) as usize];
    for (x, y, state) in cells.iter().map(|&(x, y, state)| (x - area.left, y - area.top, state)) {
        if x < width && y < height {
            values[(y * width + x) as usize] = state;
        }
    }
    Raster { view: View { width: width as u32, height: height as u32, ..View::default() }, values }
}

impl Interface {
    pub(super) fn show_search(&mut self, ui: &mut Ui) {
        let haul = self.workspace.search().map(|search| search.haul().clone());
        let is_running = self.workspace.search().is_some_and(|search| search.is_running());
        section(ui, "Search soups");
        field(ui, "Symmetry", |ui| {
            ui.add_enabled_ui(!is_running, |ui| {
                let picker = ComboBox::from_id_salt("soup form").selected_text(self.soup_form.to_string()).width(80.0);
                let picker = picker.show_ui(ui, |ui| {
                    for form in SoupForm::all() {
                        ui.selectable_value(&mut self.soup_form, form, form.to_string());
                    }
                });
                picker.response.accessible_name("Soup symmetry").on_hover_text("Catagolue's names. C1 has no symmetry");
            });
            let (icon, label, command) = match is_running {
                true => (Icon::Square, "Stop", Command::StopSearch),
                false => (Icon::Telescope, "Start", Command::StartSearch(self.soup_form)),
            };
            let button = Button::new((glyph(icon).size(14.0), label)).selected(true).min_size(vec2(80.0, 0.0));
            if ui.add_enabled(self.workspace.can(&command), button).accessible_name(label).clicked() {
                self.perform(command);
            }
        });
        let Some(haul) = haul else {
            return note(
                ui,
                "A search runs small random soups under this tab's rule until they settle, and shows what they leave.",
            );
        };
        ui.strong(format!(
            "{}, {} a second",
            text::counted(haul.soups(), "soup"),
            text::grouped(haul.soups_per_second().round())
        ));
        let finds = haul.finds();
        let objects = text::counted(haul.objects(), "object");
        let kinds = text::counted(finds.len(), "kind");
        note(ui, format!("{objects} of {kinds}, from {} soups of {}", haul.plan.form, haul.plan.rule));
        self.show_notable_soups(ui, &haul);
        section(ui, "Finds, rarest first");
        let rarest_first: Vec<&Find> = finds.into_iter().rev().collect();
        for row in rarest_first.chunks(COLUMNS) {
            let room = egui::Rect::from_min_size(ui.cursor().min, vec2(ui.available_width(), TILE_HEIGHT));
            if ui.is_rect_visible(room.expand(TILE_HEIGHT)) {
                ui.horizontal_top(|ui| {
                    ui.set_height(TILE_HEIGHT);
                    for find in row {
                        self.show_find(ui, find, &haul.plan);
                    }
                });
            } else {
                ui.allocate_space(room.size());
            }
        }
    }

    fn show_notable_soups(&mut self, ui: &mut Ui, haul: &Haul) {
        let lives = haul.longest.iter().map(|life| (life.soup, text::counted(life.lifespan, "generation")));
        let unsettled = haul.unresolved.iter().map(|(&soup, &growth)| (soup, search::describe_fate(growth)));
        for (name, count, soups) in [
            ("Longest-lived soups", haul.longest.len(), lives.collect::<Vec<_>>()),
            ("Never settled", haul.unresolved.len(), unsettled.rev().take(MOST_LISTED).collect()),
        ] {
            egui::CollapsingHeader::new(format!("{name} ({count})")).id_salt(name).show_unindented(ui, |ui| {
                for (soup, words) in soups {
                    let button = Button::new(RichText::new(text::capitalised(&words)).small()).truncate();
                    if ui.add(button).on_hover_text(format!("Open soup {}", haul.plan.id(soup))).clicked() {
                        self.perform(Command::Open(Source::of(haul.plan.document(soup))));
                    }
                }
            });
        }
    }

    fn show_find(&mut self, ui: &mut Ui, find: &Find, plan: &Plan) {
        let (species, Some(object)) = (&find.species, &find.species.object) else { return };
        let name = species.name.unwrap_or(&species.apgcode);
        let room = egui::Rect::from_min_size(ui.cursor().min, vec2(TILE, TILE_HEIGHT));
        let builder = UiBuilder::new().max_rect(room).id_salt(&species.apgcode).sense(Sense::click());
        let tile = ui.scope_builder(builder.layout(egui::Layout::top_down(egui::Align::Center)), |ui| {
            ui.set_width(TILE);
            ui.spacing_mut().item_spacing.y = 1.0;
            let tick = ui.input(|input| input.time) / PHASE_TIME.as_secs_f64();
            if object.phases.len() > 1 {
                ui.ctx().request_repaint_after(PHASE_TIME.mul_f64(1.0 - tick.fract()));
            }
            thumbnail(ui, &picture(object, tick as usize), self.workspace.tab().palette(), TILE);
            ui.add(Label::new(RichText::new(name).small()).truncate().show_tooltip_when_elided(false));
            ui.label(RichText::new(text::grouped(find.count)).small().strong());
        });
        let tile = tile.response;
        tile.widget_info(|| egui::WidgetInfo::labeled(egui::accesskit::Role::Button, true, format!("Found {name}")));
        if tile.hovered() || tile.has_focus() {
            ui.painter().rect_stroke(tile.rect, 6.0, (1.5, super::style::MARKER), egui::StrokeKind::Outside);
        }
        // The tiles change places as the counts grow, and the menu stays with its object.
        Popup::menu(&tile).id(egui::Id::unique(&species.apgcode)).show(|ui| {
            let cells = Pattern::from_cells(object.shape());
            self.show_object_menu(ui, name, &species.apgcode, Document::new(cells, plan.rule.clone()));
            if let Some(&soup) = find.samples.first().filter(|_| ui.button("Open the soup that made it").clicked()) {
                self.perform(Command::Open(Source::of(plan.document(soup))));
            }
        });
    }
}
