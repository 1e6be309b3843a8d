//! The Soup search page: a gallery of what random soups have left, the rarest first.

use super::Interface;
use super::widgets::{field, glyph, miniature, note, section, thumbnail};
use crate::analysis::objects::Object;
use crate::editor::command::Command;
use crate::editor::file_dialog::Purpose;
use crate::editor::settings::MAX_SEARCH_THREADS;
use crate::editor::source::Source;
use crate::format::hashsoup::SoupForm;
use crate::format::{self, Document, ReadOptions};
use crate::pattern::raster::{Raster, View};
use crate::search::{self, Find, Haul, Plan};
use crate::text;
use egui::{Button, ComboBox, DragValue, Label, Popup, RichText, Sense, TextEdit, Ui, UiBuilder, vec2};
use lucide_icons::Icon;
use std::time::Duration;

const COLUMNS: usize = 3;
const TILE: f32 = 86.0;
const TILE_HEIGHT: f32 = TILE + 36.0;
const PHASE_TIME: Duration = Duration::from_millis(250);
const MAX_LISTED: usize = 10;

/// Returns one phase of an object, within the rectangle that holds all its phases.
pub(super) fn picture(object: &Object, tick: usize) -> Raster {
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

/// Returns an object in the phase and the orientation that its apgcode spells.
fn decoded(apgcode: &str, plan: &Plan) -> Document {
    let options = ReadOptions { rule: Some(plan.rule.clone()), ..ReadOptions::default() };
    let cells = format::read(apgcode.as_bytes(), &options).map(|document| document.pattern).unwrap_or_default();
    Document::new(cells, plan.rule.clone())
}

impl Interface {
    pub(super) fn show_search(&mut self, ui: &mut Ui) {
        let haul = self.workspace.search().map(|search| search.haul().clone());
        let start = Command::StartSearch(self.soup_form);
        let start_label = if haul.is_some() { "New search" } else { "Start" };
        let start_button = Button::new((glyph(Icon::Telescope).size(14.0), start_label)).selected(haul.is_none());
        section(ui, "Search soups");
        field(ui, "Symmetry", |ui| {
            let picker = ComboBox::from_id_salt("soup form").selected_text(self.soup_form.to_string()).width(80.0);
            let picker = picker.show_ui(ui, |ui| {
                for form in SoupForm::all() {
                    ui.selectable_value(&mut self.soup_form, form, form.to_string());
                }
            });
            picker.response.accessible_name("Soup symmetry").on_hover_text("Catagolue's names. C1 has no symmetry");
            if ui.add_enabled(self.workspace.can(&start), start_button).accessible_name(start_label).clicked() {
                self.perform(start);
            }
        });
        self.show_search_settings(ui);
        self.show_search_files(ui);
        let Some(haul) = haul else {
            return note(
                ui,
                "A search runs small random soups under this tab's rule until they settle, and shows what they leave.",
            );
        };
        self.show_search_state(ui);
        ui.strong(format!(
            "{}, {} a second",
            text::counted(haul.soups(), "soup"),
            text::grouped(haul.soups_per_second().round())
        ));
        let finds = haul.finds();
        let objects = text::counted(haul.objects(), "object");
        let kinds = text::counted(finds.len(), "kind");
        let Plan { form, rule, root, .. } = &haul.plan;
        note(ui, format!("{objects} of {kinds}, from {form} soups of {rule} with the root {}", text::printable(root)));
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

    fn show_search_settings(&mut self, ui: &mut Ui) {
        self.with_settings(|settings| {
            let root = TextEdit::singleline(&mut settings.search_root).hint_text("A new one each time");
            field(ui, "Root", |ui| ui.add(root.desired_width(f32::INFINITY).margin(vec2(6.0, 4.0))))
                .accessible_name("Soup root")
                .on_hover_text(
                    "The ID of each soup is this text followed by a number. The same root gives the same soups",
                );
            let words = |count: f64, _| if count == 0.0 { "All cores".into() } else { count.to_string() };
            let threads = DragValue::new(&mut settings.search_threads).range(0..=MAX_SEARCH_THREADS).speed(0.05);
            field(ui, "Threads", |ui| ui.add(threads.custom_formatter(words)))
                .accessible_name("Search threads")
                .on_hover_text("This applies from the next start or resumption. With 0, all cores search");
        });
    }

    fn show_search_files(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            for (label, name, purpose) in [
                ("Open…", "Open a search…", Purpose::OpenSearch),
                ("Save as…", "Save the search as…", Purpose::SaveSearch),
            ] {
                let command = Command::Choose(purpose);
                if ui.add_enabled(self.workspace.can(&command), Button::new(label)).accessible_name(name).clicked() {
                    self.perform(command);
                }
            }
            let recent = self.workspace.settings().recent_searches.clone();
            let button = ui.add_enabled(!recent.is_empty(), Button::new("Recent")).accessible_name("Recent searches");
            Popup::menu(&button).show(|ui| {
                for path in recent {
                    let name = text::printable(&path.file_name().unwrap_or_default().to_string_lossy());
                    if ui.button(name).on_hover_text(path.to_string_lossy()).clicked() {
                        self.perform(Command::OpenSearch(path));
                    }
                }
            });
        });
    }

    fn show_search_state(&mut self, ui: &mut Ui) {
        let Some((is_running, path)) = self.workspace.search().map(|search| (search.is_running(), search.path()))
        else {
            return;
        };
        section(ui, "This search");
        ui.horizontal(|ui| {
            let (icon, label, command) = if is_running {
                (Icon::Square, "Stop", Command::StopSearch)
            } else {
                (Icon::Play, "Resume", Command::ResumeSearch)
            };
            let button = Button::new((glyph(icon).size(14.0), label)).selected(true).min_size(vec2(90.0, 0.0));
            if ui.add_enabled(self.workspace.can(&command), button).accessible_name(label).clicked() {
                self.perform(command);
            }
            if let Some(path) = path {
                let name = text::printable(&path.file_name().unwrap_or_default().to_string_lossy());
                let words = Label::new(RichText::new(format!("Kept in {name}")).small().weak());
                ui.add(words.truncate().show_tooltip_when_elided(false)).on_hover_text(path.to_string_lossy());
            }
        });
    }

    fn show_notable_soups(&mut self, ui: &mut Ui, haul: &Haul) {
        let lives = haul.longest.iter().map(|life| (life.soup, text::counted(life.lifespan, "generation")));
        let unsettled = haul.unresolved.iter().map(|(&soup, &growth)| (soup, search::describe_fate(growth)));
        for (name, count, soups) in [
            ("Longest-lived soups", haul.longest.len(), lives.collect::<Vec<_>>()),
            ("Never settled", haul.unresolved.len(), unsettled.rev().take(MAX_LISTED).collect()),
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
        let species = &find.species;
        let name = species.name.unwrap_or(&species.apgcode);
        let room = egui::Rect::from_min_size(ui.cursor().min, vec2(TILE, TILE_HEIGHT));
        let builder = UiBuilder::new().max_rect(room).id_salt(&species.apgcode).sense(Sense::click());
        let tile = ui.scope_builder(builder.layout(egui::Layout::top_down(egui::Align::Center)), |ui| {
            ui.set_width(TILE);
            ui.spacing_mut().item_spacing.y = 1.0;
            let tick = ui.input(|input| input.time) / PHASE_TIME.as_secs_f64();
            if species.object.as_ref().is_some_and(|object| object.phases.len() > 1) {
                ui.ctx().request_repaint_after(PHASE_TIME.mul_f64(1.0 - tick.fract()));
            }
            // A search that was read from a file knows only the apgcodes of its finds.
            let still = || miniature(&decoded(&species.apgcode, plan).pattern);
            let raster = species.object.as_ref().map_or_else(still, |object| picture(object, tick as usize));
            thumbnail(ui, &raster, self.workspace.tab().palette(), TILE);
            ui.add(Label::new(RichText::new(name).small()).truncate().show_tooltip_when_elided(false));
            ui.label(RichText::new(text::grouped(find.count)).small().strong());
        });
        let tile = tile.response.on_hover_text(name);
        tile.widget_info(|| egui::WidgetInfo::labeled(egui::accesskit::Role::Button, true, format!("Found {name}")));
        if tile.hovered() || tile.has_focus() {
            ui.painter().rect_stroke(tile.rect, 6.0, (1.5, super::style::MARKER), egui::StrokeKind::Outside);
        }
        // The tiles change places as the counts grow, and the menu stays with its object.
        Popup::menu(&tile).id(egui::Id::unique(&species.apgcode)).show(|ui| {
            self.show_object_menu(ui, name, &species.apgcode, decoded(&species.apgcode, plan));
            if let Some(&soup) = find.samples.first().filter(|_| ui.button("Open the soup that made it").clicked()) {
                self.perform(Command::Open(Source::of(plan.document(soup))));
            }
        });
    }
}
