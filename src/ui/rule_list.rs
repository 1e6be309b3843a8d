//! The list of rules to choose from: the featured rules, the presets, the rule files that were found, and other names.

use super::Interface;
use super::moving_picture::MovingPicture;
use super::style::MARKER;
use super::widgets::{match_rank, note, section};
use crate::Rule;
use crate::editor::command::Command;
use crate::editor::showcase::showcases;
use crate::rule::RuleSource;
use crate::rule::names::{self, PRESETS};
use egui::text::LayoutJob;
use egui::{
    Align2, Button, ComboBox, FontId, Key, PopupCloseBehavior, Rect, ScrollArea, Sense, StrokeKind, TextEdit,
    TextFormat, TextStyle, Ui, Vec2, WidgetInfo, accesskit::Role, vec2,
};
use lucide_icons::Icon;
use std::sync::LazyLock;

/// A search shows no more than this many rules.
const MAX_MATCHES: usize = 60;
const PICTURE_SIDE: f32 = 84.0;
const WIDTH: f32 = 390.0;

/// Returns the name and the description of a rule that is a preset or a built-in table.
pub(super) fn described(rule: &Rule) -> Option<(&'static str, &'static str)> {
    static SPELLINGS: LazyLock<Vec<String>> = LazyLock::new(|| {
        let canonical = |spelling: &str| spelling.parse().map(|rule: Rule| rule.text_without_grid());
        PRESETS.iter().map(|preset| canonical(preset.spelling).unwrap_or_default()).collect()
    });
    let spelling = rule.text_without_grid();
    let preset = SPELLINGS.iter().position(|known| *known == spelling).map(|index| &PRESETS[index]);
    let built_in = RuleSource::BUILT_IN.iter().find(|(name, _)| *name == spelling).copied();
    preset.map(|preset| (preset.names[0], preset.about)).or(built_in)
}

/// Returns a rule's name, or its spelling if it has none.
pub(super) fn name_or_spelling(rule: &Rule) -> String {
    described(rule).map_or_else(|| rule.text_without_grid(), |(name, _)| name.to_owned())
}

/// What the list holds while it is open.
#[derive(Default)]
pub(super) struct RuleList {
    search: String,
    /// The names of the rule files, which are looked for each time that the list opens.
    tables: Option<Vec<String>>,
    featured: Vec<FeaturedRule>,
}

struct FeaturedRule {
    name: &'static str,
    about: &'static str,
    spelling: &'static str,
    picture: MovingPicture,
}

fn featured_rules() -> Vec<FeaturedRule> {
    let featured = showcases().iter().filter(|showcase| showcase.is_featured).filter_map(|showcase| {
        let thumbnail = showcase.thumbnail()?;
        let (name, about) = described(&thumbnail.start.rule)?;
        Some(FeaturedRule { name, about, spelling: &showcase.rule, picture: MovingPicture::new(thumbnail) })
    });
    featured.collect()
}

#[derive(Clone, Copy)]
struct Row<'a> {
    name: &'a str,
    about: &'a str,
    spelling: &'a str,
}

/// Returns the groups of rules that are listed without a search, with their titles.
fn listed_groups(tables: &[String]) -> [(&'static str, Vec<Row<'_>>); 3] {
    let presets =
        PRESETS.iter().map(|preset| Row { name: preset.names[0], about: preset.about, spelling: preset.spelling });
    let about =
        |name: &str| RuleSource::BUILT_IN.iter().find(|(known, _)| *known == name).map_or("", |(_, about)| about);
    let tables = tables.iter().map(|name| Row { name, about: about(name), spelling: name });
    let (built_in, found) = tables.partition(|row| !row.about.is_empty());
    [("Well known", presets.collect()), ("Wires, ants and machines", built_in), ("Rule files", found)]
}

/// Returns the rules that answer a search, the best first.
fn matches<'a>(typed: &str, tables: &'a [String]) -> Vec<Row<'a>> {
    let listed = listed_groups(tables).into_iter().flat_map(|(_, rows)| rows);
    let others = names::more().map(|(name, spelling)| Row { name, about: spelling, spelling });
    let rank = |row: Row<'a>| Some((match_rank(typed, row.name, &format!("{} {}", row.about, row.spelling))?, row));
    // Unless it is spelt exactly, a rare rule comes after the listed rules that begin with its name.
    let demote = |(rank, row): (u8, Row<'a>)| (if row.name == typed { rank } else { rank.max(1) }, row);
    let mut ranked: Vec<_> = listed.filter_map(rank).chain(others.filter_map(rank).map(demote)).collect();
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, row)| row).take(MAX_MATCHES).collect()
}

/// Returns whether the row was clicked.
fn show_row(ui: &mut Ui, row: Row, is_chosen: bool) -> bool {
    let format = |style: TextStyle, colour| TextFormat::simple(style.resolve(ui.style()), colour);
    let (name_ink, about_ink) = match is_chosen {
        true => (ui.visuals().selection.stroke.color, ui.visuals().selection.stroke.color),
        false => (ui.visuals().strong_text_color(), ui.visuals().text_color()),
    };
    let mut job = LayoutJob::default();
    job.append(&row.name.chars().take(44).collect::<String>(), 0.0, format(TextStyle::Body, name_ink));
    if !row.about.is_empty() {
        let about: String = row.about.chars().take(70).collect();
        job.append(&format!("\n{about}"), 0.0, format(TextStyle::Small, about_ink));
    }
    ui.add(Button::selectable(is_chosen, job).wrap()).accessible_name(row.name).clicked()
}

impl Interface {
    pub(super) fn show_rule_list(&mut self, ui: &mut Ui, rule: &Rule) {
        let spelling = rule.text_without_grid();
        let unnamed = if Rule::may_need_file(&spelling) { &spelling } else { "Your own" };
        let rarer_name = || names::more().find(|(_, known)| *known == spelling);
        let name = described(rule).or_else(rarer_name).map_or(unnamed, |(name, _)| name);
        let picker = ComboBox::from_id_salt("presets")
            .selected_text(name)
            .width(ui.available_width())
            .height(f32::INFINITY)
            .truncate()
            .close_behavior(PopupCloseBehavior::CloseOnClickOutside)
            .show_ui(ui, |ui| self.show_open_rule_list(ui, name));
        if picker.inner.is_none() {
            self.world.list = RuleList::default();
        }
        picker.response.accessible_name("Named rules");
    }

    fn show_open_rule_list(&mut self, ui: &mut Ui, chosen: &str) {
        ui.set_width(WIDTH);
        let list = &mut self.world.list;
        if list.tables.is_none() {
            list.tables = Some(self.workspace.rule_source().names());
            list.featured = featured_rules();
        }
        let hint = format!("{}  Search hundreds of rules", Icon::Search.unicode());
        let search = TextEdit::singleline(&mut list.search).hint_text(hint).desired_width(f32::INFINITY).margin(5.0);
        let search = ui.add(search).accessible_name("Search the rules");
        let is_entered = search.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        // The click that opens the list takes the focus away again, so one request at the start is not enough.
        if ui.memory(|memory| memory.focused().is_none()) && !is_entered {
            search.request_focus();
        }
        let height = (ui.content_rect().height() / 2.0 - 70.0).clamp(80.0, 420.0);
        let rows = ScrollArea::vertical().max_height(height).min_scrolled_height(height).auto_shrink(false);
        let picked = rows.show(ui, |ui| match self.world.list.search.trim() {
            "" => self.show_listed_rules(ui, chosen),
            typed => show_matches(ui, typed, self.world.list.tables.as_deref().unwrap_or_default(), is_entered),
        });
        if let Some(spelling) = picked.inner {
            self.perform(Command::FindRule(spelling));
            ui.close();
        }
    }

    /// Returns the spelling of the rule that was clicked.
    fn show_listed_rules(&mut self, ui: &mut Ui, chosen: &str) -> Option<String> {
        let mut picked = ui.horizontal_wrapped(|ui| self.show_featured_rules(ui, chosen)).inner;
        for (title, rows) in listed_groups(self.world.list.tables.as_deref().unwrap_or_default()) {
            if !rows.is_empty() {
                section(ui, title);
            }
            for row in rows {
                if show_row(ui, row, row.name == chosen) {
                    picked = Some(row.spelling);
                }
            }
        }
        picked.map(String::from)
    }

    fn show_featured_rules(&mut self, ui: &mut Ui, chosen: &str) -> Option<&'static str> {
        let mut picked = None;
        ui.spacing_mut().item_spacing = vec2(10.0, 4.0);
        for rule in &mut self.world.list.featured {
            let (rect, tile) = ui.allocate_exact_size(vec2(PICTURE_SIDE, PICTURE_SIDE + 20.0), Sense::click());
            tile.widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("Featured: {}", rule.name)));
            let picture = Rect::from_min_size(rect.min, Vec2::splat(PICTURE_SIDE));
            let moves = tile.hovered() || !self.workspace.settings().reduce_flashing;
            rule.picture.paint(ui, picture, self.workspace.theme(), moves);
            if tile.hovered() || tile.has_focus() || rule.name == chosen {
                ui.painter().rect_stroke(picture, 5.0, (2.0, MARKER), StrokeKind::Inside);
            }
            let ink = ui.visuals().text_color();
            ui.painter().text(rect.center_bottom(), Align2::CENTER_BOTTOM, rule.name, FontId::proportional(13.0), ink);
            if tile.on_hover_text(rule.about).clicked() {
                picked = Some(rule.spelling);
            }
        }
        picked
    }
}

/// Returns the spelling of the rule that was clicked, or of the best match if Enter was pressed.
fn show_matches(ui: &mut Ui, typed: &str, tables: &[String], is_entered: bool) -> Option<String> {
    let rows = matches(typed, tables);
    if rows.is_empty() {
        note(ui, "No rule has that name. If it is a rule string, press Enter to use it.");
        return is_entered.then(|| typed.to_owned());
    }
    // A rule string such as B3/S2 is part of many longer ones, and means itself.
    let is_rule_string = typed.contains('/') && typed.parse::<Rule>().is_ok();
    let mut picked = is_entered.then_some(if is_rule_string { typed } else { rows[0].spelling });
    for (index, &row) in rows.iter().enumerate() {
        if show_row(ui, row, index == 0 && !is_rule_string) {
            picked = Some(row.spelling);
        }
    }
    picked.map(String::from)
}
