//! The advanced controls for a rule: its states, its neighbourhood, its bands of counts, and new rules to choose from.

use super::Interface;
use super::moving_picture::MovingPicture;
use super::widgets::{field, icon_button, note, text_button};
use crate::editor::invention::{self, Candidate, Method};
use crate::rule::{Bands, NeighbourhoodKind};
use crate::{Rule, Soup};
use egui::{CollapsingHeader, ComboBox, DragValue, Sense, Ui, Vec2};
use lucide_icons::Icon;
use std::ops::RangeInclusive;

const NEIGHBOURHOODS: [(NeighbourhoodKind, &str); 4] = [
    (NeighbourhoodKind::Eight, "8 around (Moore)"),
    (NeighbourhoodKind::Hexagonal, "6 around (hexagons)"),
    (NeighbourhoodKind::Four, "4 around (von Neumann)"),
    (NeighbourhoodKind::Range, "A range (Larger than Life)"),
];
const THUMBNAIL: f32 = 86.0;

#[derive(Default)]
pub(super) struct Inventor {
    offered: Vec<(Rule, MovingPicture)>,
    /// The rules that were in use before each offered rule was chosen, the latest last.
    earlier: Vec<Rule>,
    /// The number of states and the neighbourhood of the offered rules.
    family: Option<(u16, Option<NeighbourhoodKind>)>,
}

/// Returns a number once the typing or the dragging has ended, so that the world does not pass through other rules.
fn settled_value(ui: &mut Ui, name: &str, value: i32, range: RangeInclusive<i32>) -> Option<i32> {
    let id = egui::Id::unique(name);
    let mut shown = ui.data_mut(|data| data.remove_temp(id)).unwrap_or(value);
    let control = DragValue::new(&mut shown).range(range).speed(0.2).update_while_editing(false);
    if ui.add(control).accessible_name(name).dragged() {
        ui.data_mut(|data| data.insert_temp(id, shown));
        return None;
    }
    (shown != value).then_some(shown)
}

impl Interface {
    pub(super) fn show_rule_design(&mut self, ui: &mut Ui, rule: &Rule) {
        if let Some(bands) = rule.bands() {
            self.show_bands(ui, bands);
        }
        let Some(neighbourhood) = rule.neighbourhood_kind() else { return };
        CollapsingHeader::new("States and neighbours").show_unindented(ui, |ui| {
            if let Some(states) = rule.fading_states() {
                field(ui, "States", |ui| {
                    if let Some(states) = settled_value(ui, "Number of states", states.into(), 2..=256) {
                        self.use_rule_on_this_grid(rule.with_states(states as u16));
                    }
                    note(ui, "With more than two, a dying cell fades out");
                });
            }
            let mut chosen = neighbourhood;
            let name = NEIGHBOURHOODS.iter().find(|(known, _)| *known == neighbourhood).map_or("", |(_, name)| name);
            let picker = ComboBox::from_id_salt("neighbourhood")
                .selected_text(name)
                .width(ui.available_width())
                .show_ui(ui, |ui| {
                    for (neighbourhood, name) in NEIGHBOURHOODS {
                        ui.selectable_value(&mut chosen, neighbourhood, name);
                    }
                });
            picker.response.accessible_name("Neighbourhood");
            if chosen != neighbourhood {
                self.use_rule_on_this_grid(rule.with_neighbourhood_kind(chosen));
            }
        });
        if invention::can_invent_from(rule) {
            CollapsingHeader::new("Invent a rule").show_unindented(ui, |ui| self.show_inventor(ui, rule));
        }
    }

    fn show_bands(&mut self, ui: &mut Ui, bands: Bands) {
        let mut changed = bands.clone();
        let mut outline = bands.outline;
        let radius = field(ui, "Range", |ui| {
            let radius = settled_value(ui, "Range of the neighbourhood", bands.radius as i32, 1..=500);
            let name = Bands::OUTLINES.iter().find(|(letter, _)| *letter == outline).map_or("", |(_, name)| name);
            let picker = ComboBox::from_id_salt("outline").selected_text(name).width(120.0).show_ui(ui, |ui| {
                for (letter, name) in Bands::OUTLINES {
                    ui.selectable_value(&mut outline, letter, name);
                }
            });
            picker.response.accessible_name("Shape of the neighbourhood");
            radius.map_or(bands.radius, i64::from)
        });
        for (title, intervals) in ["Birth", "Survival"].into_iter().zip(&mut changed.intervals) {
            let mut removed = None;
            let mut adds = false;
            for index in 0..intervals.len().max(1) {
                field(ui, if index == 0 { title } else { "or" }, |ui| {
                    ui.spacing_mut().interact_size.x = 44.0;
                    if let Some((low, high)) = intervals.get_mut(index) {
                        let name = format!("{title} band {}", index + 1);
                        *low = settled_value(ui, &format!("{name} from"), *low, 0..=bands.total).unwrap_or(*low);
                        ui.weak("to");
                        *high = settled_value(ui, &format!("{name} to"), *high, 0..=bands.total).unwrap_or(*high);
                        if index > 0 && icon_button(ui, Icon::X, &format!("Remove {name}"), false).clicked() {
                            removed = Some(index);
                        }
                    }
                    adds |= index == 0
                        && icon_button(ui, Icon::Plus, &format!("Add a {title} band"), false)
                            .on_hover_text("Add a band")
                            .clicked();
                });
            }
            let next = intervals.last().map_or(bands.total / 3, |(_, high)| high + 2).min(bands.total);
            if let Some(index) = removed {
                intervals.remove(index);
            }
            intervals.extend(adds.then_some((next, next)));
        }
        note(
            ui,
            format!(
                "The neighbourhood has {} cells{}.",
                bands.total,
                if bands.counts_centre { ", the middle one included" } else { "" }
            ),
        );
        if (radius, outline) != (bands.radius, bands.outline) {
            changed = match bands.resized(radius, outline) {
                Ok(resized) => resized,
                Err(cause) => return self.workspace.notices.show_error(cause),
            };
        }
        if changed != bands {
            self.use_rule_on_this_grid(changed.spelling().parse());
        }
    }

    fn offer(&mut self, rule: &Rule, method: Method) {
        let candidates = invention::candidates(rule, method, Soup::fresh_seed());
        self.world.inventor.offered =
            candidates.into_iter().map(|Candidate { rule, thumbnail }| (rule, MovingPicture::new(thumbnail))).collect();
    }

    fn show_inventor(&mut self, ui: &mut Ui, rule: &Rule) {
        ui.horizontal(|ui| {
            for (method, icon, name, about) in [
                (Method::Mutation, Icon::Dna, "Mutate", "Six rules that differ a little from this one"),
                (Method::Random, Icon::Dices, "Random", "Six new rules with the same states and neighbourhood"),
            ] {
                if text_button(ui, icon, name).on_hover_text(about).clicked() {
                    self.offer(rule, method);
                }
            }
            let earlier = self.world.inventor.earlier.last().map(Rule::text_without_grid);
            let back = ui.add_enabled_ui(earlier.is_some(), |ui| text_button(ui, Icon::Undo2, "Back")).inner;
            if back.on_hover_text(format!("Return to {}", earlier.unwrap_or_default())).clicked() {
                let earlier = self.world.inventor.earlier.pop();
                if let Some(new_rule) = earlier {
                    self.use_rule_on_this_grid(Ok(new_rule));
                }
            }
        });
        let family = Some((rule.states(), rule.neighbourhood_kind()));
        if std::mem::replace(&mut self.world.inventor.family, family) != family {
            self.offer(rule, Method::Mutation);
        }
        let inventor = &mut self.world.inventor;
        let mut picked = None;
        ui.horizontal_wrapped(|ui| {
            for (number, (offered_rule, picture)) in (1..).zip(&mut inventor.offered) {
                let (rect, tile) = ui.allocate_exact_size(Vec2::splat(THUMBNAIL), Sense::click());
                tile.widget_info(|| {
                    egui::WidgetInfo::labeled(egui::accesskit::Role::Button, true, format!("Offered rule {number}"))
                });
                let moves = tile.hovered() || !self.workspace.settings().reduce_flashing;
                picture.paint(ui, rect, self.workspace.theme(), moves);
                if tile.hovered() || tile.has_focus() || *offered_rule == rule.on_the_plane() {
                    ui.painter().rect_stroke(rect, 5.0, (2.0, super::style::MARKER), egui::StrokeKind::Inside);
                }
                if tile.on_hover_text(offered_rule.text_without_grid()).clicked() {
                    picked = Some(offered_rule.clone());
                }
            }
        });
        if let Some(new_rule) = picked.filter(|new_rule| *new_rule != rule.on_the_plane()) {
            inventor.earlier.push(rule.on_the_plane());
            self.use_rule_on_this_grid(Ok(new_rule));
        }
    }
}
