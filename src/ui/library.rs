//! The Library page: the built-in patterns, those of the Life Lexicon, and those in folders.

use super::Interface;
use super::widgets::{icon_button, match_rank, miniature, note, section, text_button, thumbnail};
use crate::editor::command::Command;
use crate::editor::file_dialog::Purpose;
use crate::editor::lexicon::Term;
use crate::editor::source::Source;
use crate::library;
use crate::pattern::raster::Raster;
use crate::{format, text};
use egui::{
    Align, Button, CollapsingHeader, ComboBox, Key, Label, Layout, RichText, Sense, TextEdit, Ui, UiBuilder, vec2,
};
use hashbrown::HashMap;
use lucide_icons::Icon;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

/// A search shows no more than this many patterns.
const MAX_MATCHES: usize = 120;

static MINIATURES: LazyLock<Vec<Raster>> =
    LazyLock::new(|| library::entries().iter().map(|entry| miniature(&entry.document().pattern)).collect());

#[derive(Default)]
pub(super) struct Browser {
    search: String,
    category: Category,
    pub wants_keyboard: bool,
    /// The pictures of the Lexicon's terms that have been shown, by name.
    miniatures: HashMap<String, Raster>,
}

/// Something that can be stamped or opened.
#[derive(Clone, Copy)]
enum Item<'a> {
    /// The pattern with this index in the library.
    BuiltIn(usize),
    Term(&'a Term),
    File(&'a str, &'a Path),
}

impl Item<'_> {
    fn source(self) -> Source {
        match self {
            Self::BuiltIn(index) => Source::Library(&library::entries()[index].name),
            Self::Term(term) => Source::Text(term.cells.clone()),
            Self::File(_, path) => Source::File(path.into()),
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Category {
    #[default]
    All,
    BuiltIn(&'static str),
    Lexicon,
    Folders,
}

impl Category {
    fn title(self) -> String {
        match self {
            Self::All => "All kinds".into(),
            Self::BuiltIn(kind) => format!("{}s", text::capitalised(kind)),
            Self::Lexicon => "Life Lexicon".into(),
            Self::Folders => "Folders".into(),
        }
    }
}

impl Interface {
    pub(super) fn show_library(&mut self, ui: &mut Ui) {
        if self.workspace.folders().is_none() {
            self.perform(Command::ListFolders);
        }
        let mut kinds: Vec<&'static str> = library::entries().iter().map(|entry| entry.category.as_str()).collect();
        kinds.dedup();
        let lexicon = self.workspace.lexicon();
        let others = [Category::Lexicon, Category::Folders].into_iter().skip(lexicon.is_empty().into());
        ui.add_space(6.0);
        let is_entered = self.show_search_row(ui, kinds.iter().copied().map(Category::BuiltIn).chain(others));
        let chosen = self.library.category;
        let typed = self.library.search.trim().to_owned();
        if !typed.is_empty() || chosen == Category::Lexicon {
            return self.show_matches(ui, &typed, &lexicon, is_entered);
        }
        if matches!(chosen, Category::All | Category::Folders) {
            self.show_folders(ui);
            note(ui, "Click a pattern to stamp it on the canvas, or its folder icon to open it in a tab.");
        }
        for kind in kinds.into_iter().filter(|&kind| chosen == Category::All || chosen == Category::BuiltIn(kind)) {
            section(ui, &Category::BuiltIn(kind).title());
            let indices = (0..library::entries().len()).filter(|&index| library::entries()[index].category == kind);
            for index in indices {
                self.show_item(ui, Item::BuiltIn(index));
            }
        }
    }

    /// Shows the category and the search field, and returns whether Enter was pressed in the field.
    fn show_search_row(&mut self, ui: &mut Ui, categories: impl Iterator<Item = Category>) -> bool {
        let row = ui.horizontal(|ui| {
            let picker = ComboBox::from_id_salt("category").selected_text(self.library.category.title()).width(108.0);
            let picker = picker.show_ui(ui, |ui| {
                for category in [Category::All].into_iter().chain(categories) {
                    ui.selectable_value(&mut self.library.category, category, category.title());
                }
            });
            picker.response.accessible_name("Category");
            let hint = self.keymap.with_key("Search", super::commands::Action::SearchLibrary);
            let field = TextEdit::singleline(&mut self.library.search).hint_text(hint);
            ui.add(field.desired_width(f32::INFINITY).margin(vec2(6.0, 4.0))).accessible_name("Search the library")
        });
        if std::mem::take(&mut self.library.wants_keyboard) {
            self.library.search.clear();
            row.inner.request_focus();
        }
        row.inner.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter))
    }

    /// Shows the patterns that match a search, the best first. With `stamps_first`, the best one is stamped.
    fn show_matches(&mut self, ui: &mut Ui, typed: &str, lexicon: &[Term], stamps_first: bool) {
        let shows = |category| [Category::All, category].contains(&self.library.category);
        let built_in =
            library::entries().iter().enumerate().filter(|(_, entry)| shows(Category::BuiltIn(&entry.category)));
        let built_in = built_in.filter_map(|(index, entry)| {
            Some((
                match_rank(typed, &entry.name, &format!("{}s {}", entry.category, entry.about))?,
                Item::BuiltIn(index),
            ))
        });
        let terms = lexicon.iter().filter(|_| shows(Category::Lexicon));
        let terms = terms.filter_map(|term| Some((match_rank(typed, &term.name, &term.about)?, Item::Term(term))));
        let files = self.workspace.folders().into_iter().flatten().filter(|_| shows(Category::Folders));
        let files = files.flat_map(|listed| &listed.files).filter_map(|file| {
            let stem = file.0.rsplit('/').next()?.split('.').next()?.replace(['-', '_'], " ");
            Some((match_rank(typed, &stem, &file.0)?, file.clone()))
        });
        let files: Vec<_> = files.collect();
        let mut found: Vec<_> = built_in.chain(terms).collect();
        found.extend(files.iter().map(|(rank, (name, path))| (*rank, Item::File(name, path))));
        found.sort_by_key(|(rank, _)| *rank);
        if let Some((_, item)) = found.first().filter(|_| stamps_first) {
            self.perform(Command::Stamp(item.source()));
        }
        note(
            ui,
            match found.len() {
                0 => "Nothing matches.".into(),
                _ if typed.is_empty() => {
                    format!("These are the first of {} terms. Search to find the others.", found.len())
                }
                _ => "Enter stamps the first. Tab goes to the others.".to_owned(),
            },
        );
        for (_, item) in found.into_iter().take(MAX_MATCHES) {
            self.show_item(ui, item);
        }
    }

    fn show_item(&mut self, ui: &mut Ui, item: Item) {
        let palette = self.workspace.tab().palette();
        let mut commands = Vec::new();
        let (name, about, picture) = match item {
            Item::File(name, path) => {
                show_file(ui, name, path, &mut commands);
                for command in commands {
                    self.perform(command);
                }
                return;
            }
            Item::BuiltIn(index) => {
                (&library::entries()[index].name, library::entries()[index].about.clone(), &MINIATURES[index])
            }
            Item::Term(term) => {
                let read =
                    || format::read(term.cells.as_bytes(), &Default::default()).map(|read| miniature(&read.pattern));
                let picture =
                    self.library.miniatures.entry_ref(&term.name).or_insert_with(|| read().unwrap_or_default());
                (&term.name, format!("Life Lexicon: {}", term.about), &*picture)
            }
        };
        let name_in_lists = if matches!(item, Item::Term(_)) { format!("the Lexicon's {name}") } else { name.clone() };
        let row = ui.scope_builder(UiBuilder::new().id_salt(&name_in_lists).sense(Sense::click()), |ui| {
            let is_lit = ui.response().hovered() || ui.response().has_focus();
            let frame = egui::Frame::new()
                .fill(if is_lit { ui.visuals().widgets.inactive.bg_fill } else { ui.visuals().faint_bg_color })
                .stroke((
                    2.0,
                    if ui.response().has_focus() { super::style::MARKER } else { egui::Color32::TRANSPARENT },
                ));
            frame.corner_radius(7).inner_margin(3).show(ui, |ui| {
                ui.horizontal_top(|ui| {
                    thumbnail(ui, picture, palette, 50.0);
                    ui.vertical(|ui| {
                        ui.set_width(ui.available_width() - 38.0);
                        ui.spacing_mut().item_spacing.y = 1.0;
                        ui.add(Label::new(RichText::new(text::capitalised(name)).strong()).truncate());
                        note(ui, about);
                    });
                    open_button(ui, &name_in_lists, item, &mut commands);
                });
            });
        });
        let role = egui::accesskit::Role::Button;
        row.response.widget_info(|| egui::WidgetInfo::labeled(role, true, format!("Stamp {name_in_lists}")));
        stamp_on_click(row.response, item, &mut commands);
        for command in commands {
            self.perform(command);
        }
    }

    fn show_folders(&mut self, ui: &mut Ui) {
        let mut commands = Vec::new();
        for listed in self.workspace.folders().into_iter().flatten() {
            CollapsingHeader::new(format!("{} ({})", listed.title, listed.files.len())).id_salt(&listed.folder).show(
                ui,
                |ui| {
                    show_tree(ui, &listed.files, 0, &mut commands);
                    if listed.is_own && text_button(ui, Icon::X, "Remove from the list").clicked() {
                        let mut settings = self.workspace.settings().clone();
                        settings.pattern_folders.retain(|folder| *folder != listed.folder);
                        commands.extend([Command::SetSettings(Box::new(settings)), Command::ListFolders]);
                    }
                },
            );
        }
        if text_button(ui, Icon::FolderPlus, "Add a folder…").clicked() {
            commands.push(Command::Choose(Purpose::Folder));
        }
        for command in commands {
            self.perform(command);
        }
    }
}

/// Shows files as a tree of folders. The files all share their first `depth` folders.
fn show_tree(ui: &mut Ui, files: &[(String, PathBuf)], depth: usize, commands: &mut Vec<Command>) {
    let folder =
        |name: &str| name.rsplit_once('/').and_then(|(folders, _)| folders.split('/').nth(depth)).map(str::to_owned);
    ui.spacing_mut().item_spacing.y = 0.0;
    for group in files.chunk_by(|(a, _), (b, _)| folder(a) == folder(b)) {
        match folder(&group[0].0) {
            Some(name) => drop(
                CollapsingHeader::new(name)
                    .id_salt(&group[0].1)
                    .show(ui, |ui| show_tree(ui, group, depth + 1, commands)),
            ),
            None => {
                for (name, path) in group {
                    show_file(ui, name, path, commands);
                }
            }
        }
    }
}

fn open_button(ui: &mut Ui, name: &str, item: Item, commands: &mut Vec<Command>) {
    let button = icon_button(ui, Icon::FolderOpen, &format!("Open {name}"), false);
    commands
        .extend(button.on_hover_text("Open it in a tab of its own").clicked().then(|| Command::Open(item.source())));
}

fn stamp_on_click(row: egui::Response, item: Item, commands: &mut Vec<Command>) {
    if row.clicked() {
        commands.push(Command::Stamp(item.source()));
        row.surrender_focus();
    }
    row.on_hover_text("Click, then click on the canvas to stamp it");
}

fn show_file(ui: &mut Ui, name: &str, path: &Path, commands: &mut Vec<Command>) {
    let short = name.rsplit('/').next().unwrap_or(name);
    let item = Item::File(name, path);
    ui.allocate_ui_with_layout(vec2(ui.available_width(), 26.0), Layout::right_to_left(Align::Center), |ui| {
        open_button(ui, short, item, commands);
        let button = Button::new((short, egui::Atom::grow())).frame_when_inactive(false).truncate();
        let button = ui.add(button.min_size(vec2(ui.available_width(), 0.0)));
        stamp_on_click(button.accessible_name(format!("Stamp {short}")), item, commands);
    });
}
