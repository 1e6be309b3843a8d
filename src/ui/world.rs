//! The World tab: rule, grid, soup and engine.

use super::Interface;
use super::widgets::{field, note, section, text_button};
use crate::editor::command::Command;
use crate::editor::settings::{LARGEST_SOUP, Settings};
use crate::engine::choice;
use crate::topology::{Boundary, MAX_SIDE, Topology};
use crate::{EngineKind, Rule};
use egui::{ComboBox, DragValue, Slider, Ui};
use lucide_icons::Icon;

#[derive(Default)]
pub(super) struct WorldForm {
    /// The rule that the fields were last filled from.
    pub shown: Option<Rule>,
    pub rule_text: String,
    /// What has last been typed there, and what it was found to mean.
    pub reading: Option<(String, super::rule::Reading)>,
    pub list: super::rule_list::RuleList,
    pub counts: super::rule_counts::CountsForm,
    pub inventor: super::rule_design::Inventor,
    /// On the infinite plane, the size to go back to.
    size: Option<[u32; 2]>,
}

pub(super) fn engine_name(engine: Option<EngineKind>) -> &'static str {
    match engine {
        None => "Automatic",
        Some(EngineKind::Gpu) => "GPU engine",
        Some(EngineKind::Cpu) => "CPU engine",
        Some(EngineKind::HashLife) => "HashLife engine",
        Some(EngineKind::Reference) => "Reference engine",
    }
}

impl Interface {
    pub(super) fn show_world(&mut self, ui: &mut Ui) {
        let rule = self.workspace.tab().frame.rule.clone();
        let grid = rule.topology();
        if self.world.shown.as_ref() != Some(&rule) {
            self.world.rule_text = rule.text_without_grid();
            self.world.size = if grid.is_plane() { self.world.size } else { Some([grid.width, grid.height]) };
            (self.world.shown, self.world.reading) = (Some(rule.clone()), None);
        }
        section(ui, "Rule");
        self.show_rule(ui, &rule);
        section(ui, "Grid");
        if let Some(boundary) = super::boundary::picker(ui, grid) {
            self.set_grid(boundary, self.size_to_hold_the_pattern());
        }
        if let Some(size) = self.world.size.as_mut().filter(|_| !grid.is_plane()) {
            let applies = field(ui, "Size", |ui| {
                ui.spacing_mut().interact_size.x = 56.0;
                let [width, height] = size.each_mut().map(|side| DragValue::new(side).range(0..=MAX_SIDE).speed(2.0));
                let fields = [ui.add(width).accessible_name("Width"), ui.add(height).accessible_name("Height")];
                let is_entered = fields.iter().any(|field| field.lost_focus())
                    && ui.input(|input| input.key_pressed(egui::Key::Enter));
                (ui.add_enabled(*size != [grid.width, grid.height], egui::Button::new("Apply")).clicked() || is_entered)
                    .then_some(*size)
            });
            if let Some([width, height]) = applies {
                self.use_grid(Topology::new(
                    width,
                    if grid.boundary() == Boundary::Sphere { width } else { height },
                    grid.edges,
                ));
            }
        }
        section(ui, "Soup");
        self.show_soup(ui);
        section(ui, "Engine");
        self.show_engine(ui, &rule);
    }

    fn size_to_hold_the_pattern(&self) -> [u32; 2] {
        /// A pattern that reaches further would make a grid that is better asked for by number.
        const LARGEST_GUESS: u32 = 8192;
        let frame = &self.workspace.tab().frame;
        let reach =
            frame.survey.bounds.iter().flat_map(|bounds| [&bounds.min.x, &bounds.min.y, &bounds.end.x, &bounds.end.y]);
        let needed = reach
            .map(|edge| u32::try_from(edge.magnitude()).unwrap_or(u32::MAX).min(LARGEST_GUESS / 2))
            .max()
            .unwrap_or(0);
        let guess = (2 * needed).next_power_of_two().max(256);
        let is_kept = |side: u32| side != 0 && (side >= 2 * needed || !frame.rule.topology().is_plane());
        self.world.size.unwrap_or_default().map(|side| if is_kept(side) { side } else { guess })
    }

    fn set_grid(&mut self, boundary: Boundary, [width, height]: [u32; 2]) {
        let [width, height] = if boundary == Boundary::Sphere { [width.max(height); 2] } else { [width, height] };
        self.use_grid(Topology::with_boundary(boundary, width, height));
    }

    fn use_grid(&mut self, grid: Result<Topology, crate::topology::GridError>) {
        match grid.and_then(|grid| self.workspace.tab().frame.rule.on(grid)) {
            Ok(rule) => self.perform(Command::SetRule(rule)),
            Err(cause) => self.workspace.notices.fail(cause),
        }
    }

    fn show_soup(&mut self, ui: &mut Ui) {
        field(ui, "Density", |ui| {
            self.with_settings(|settings| ui.add(Slider::new(&mut settings.density_percent, 0..=100).suffix("%")))
                .accessible_name("Density")
        });
        if !self.workspace.tab().frame.rule.topology().is_bounded() {
            field(ui, "Side", |ui| {
                let side = |settings: &mut Settings| {
                    ui.add(DragValue::new(&mut settings.soup_side).range(1..=LARGEST_SOUP).suffix(" cells"))
                };
                self.with_settings(side).accessible_name("Side of a soup")
            });
        }
        field(ui, "Seed", |ui| {
            ui.spacing_mut().interact_size.x = 72.0;
            self.with_toolbox(|toolbox| ui.add(DragValue::new(&mut toolbox.seed).range(0..=1_u64 << 53)))
                .accessible_name("Seed");
            if text_button(ui, Icon::PaintBucket, "Fill")
                .on_hover_text("Start again from the soup of this seed")
                .clicked()
            {
                self.perform(Command::RandomFill { reseeds: false });
            }
        });
        ui.horizontal(|ui| {
            self.button_for(ui, Command::RandomFill { reseeds: true });
            self.button_for(ui, Command::Clear);
        });
    }

    fn show_engine(&mut self, ui: &mut Ui, rule: &Rule) {
        let (named, running) = (self.workspace.tab().frame.named_engine, self.workspace.tab().frame.engine);
        let picker = ComboBox::from_id_salt("engine")
            .selected_text(engine_name(named))
            .width(ui.available_width())
            .show_ui(ui, |ui| {
                for engine in std::iter::once(None).chain(EngineKind::ALL.map(Some)) {
                    let objection = engine.and_then(|engine| choice::objection(engine, rule));
                    let item = ui.add_enabled(
                        objection.is_none(),
                        egui::Button::selectable(engine == named, engine_name(engine)),
                    );
                    if item.on_disabled_hover_text(crate::text::capitalised(&objection.unwrap_or_default())).clicked() {
                        self.perform(Command::SetEngine(engine));
                    }
                }
            });
        picker.response.accessible_name("Engine");
        note(ui, format!("In use: the {}.\n{}", engine_name(running), self.workspace.tab().frame.device));
    }
}
