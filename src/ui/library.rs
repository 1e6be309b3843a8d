//! The Library tab: the built-in patterns, and those in folders.

use super::Interface;
use super::widgets::{icon_button, miniature, note, section, text_button, thumbnail};
use crate::editor::command::Command;
use crate::editor::file_dialog::Purpose;
use crate::editor::source::Source;
use crate::library::{self, Entry};
use crate::pattern::raster::Raster;
use crate::text;
use egui::{Align, Button, CollapsingHeader, ComboBox, Label, Layout, RichText, Sense, TextEdit, Ui, UiBuilder, vec2};
use lucide_icons::Icon;
use std::path::PathBuf;
use std::sync::LazyLock;

/// More matches than this in one folder are no help to anyone.
const MOST_MATCHES: usize = 200;

static MINIATURES: LazyLock<Vec<Raster>> =
    LazyLock::new(|| library::entries().iter().map(|entry| miniature(&entry.document().pattern)).collect());

#[derive(Default)]
pub(super) struct Browser {
    search: String,
    category: Category,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Category {
    #[default]
    All,
    BuiltIn(&'static str),
    Folders,
}

impl Category {
    fn title(self) -> String {
        match self {
            Self::All => "All kinds".into(),
            Self::BuiltIn(kind) => format!("{}s", text::capitalised(kind)),
            Self::Folders => "Folders".into(),
        }
    }
}

impl Browser {
    fn matches(&self, text: &str) -> bool {
        let text = text.to_lowercase();
        self.search.to_lowercase().split_whitespace().all(|word| text.contains(word))
    }
}

impl Interface {
    pub(super) fn show_library(&mut self, ui: &mut Ui) {
        if self.workspace.folders().is_none() {
            self.perform(Command::ListFolders);
        }
        let mut kinds: Vec<&'static str> = library::entries().iter().map(|entry| entry.category.as_str()).collect();
        kinds.dedup();
        ui.add_space(6.0);
        ui.horizontal(|ui| {
            let picker = ComboBox::from_id_salt("category")
                .selected_text(self.library.category.title())
                .width(108.0)
                .show_ui(ui, |ui| {
                    for category in [Category::All]
                        .into_iter()
                        .chain(kinds.iter().copied().map(Category::BuiltIn))
                        .chain([Category::Folders])
                    {
                        ui.selectable_value(&mut self.library.category, category, category.title());
                    }
                });
            picker.response.accessible_name("Category");
            ui.add(
                TextEdit::singleline(&mut self.library.search)
                    .hint_text("Search")
                    .desired_width(f32::INFINITY)
                    .margin(vec2(6.0, 4.0)),
            )
            .accessible_name("Search the library");
        });
        let (chosen, mut is_empty) = (self.library.category, true);
        let shows_folders = matches!(chosen, Category::All | Category::Folders);
        if shows_folders && self.library.search.trim().is_empty() {
            self.show_folders(ui);
            note(ui, "Click a card to stamp it, or its folder to open it.");
        }
        for kind in kinds.into_iter().filter(|&kind| chosen == Category::All || chosen == Category::BuiltIn(kind)) {
            let is_wanted = |entry: &Entry| {
                entry.category == kind && self.library.matches(&format!("{} {kind}s {}", entry.name, entry.about))
            };
            let found: Vec<_> =
                library::entries().iter().zip(MINIATURES.iter()).filter(|(entry, _)| is_wanted(entry)).collect();
            if !found.is_empty() {
                section(ui, &Category::BuiltIn(kind).title());
                is_empty = false;
            }
            found.into_iter().for_each(|(entry, miniature)| self.show_entry(ui, entry, miniature));
        }
        let is_searching = !self.library.search.trim().is_empty();
        let has_files = is_searching && shows_folders && self.show_matching_files(ui);
        if is_searching && is_empty && !has_files {
            note(ui, "Nothing matches.");
        }
    }

    fn show_entry(&mut self, ui: &mut Ui, entry: &'static Entry, miniature: &Raster) {
        let row = ui.scope_builder(UiBuilder::new().id_salt(&entry.name).sense(Sense::click()), |ui| {
            let is_lit = ui.response().hovered() || ui.response().has_focus();
            egui::Frame::new()
                .fill(if is_lit { ui.visuals().widgets.inactive.bg_fill } else { ui.visuals().faint_bg_color })
                .stroke((
                    2.0,
                    if ui.response().has_focus() { super::style::MARKER } else { egui::Color32::TRANSPARENT },
                ))
                .corner_radius(7)
                .inner_margin(3)
                .show(ui, |ui| {
                    ui.horizontal_top(|ui| {
                        thumbnail(ui, miniature, self.workspace.tab().palette(), 50.0);
                        ui.vertical(|ui| {
                            ui.set_width(ui.available_width() - 38.0);
                            ui.spacing_mut().item_spacing.y = 1.0;
                            ui.add(Label::new(RichText::new(text::capitalised(&entry.name)).strong()).truncate());
                            note(ui, &entry.about);
                        });
                        if icon_button(ui, Icon::FolderOpen, &format!("Open {}", entry.name), false)
                            .on_hover_text("Open it in a tab of its own")
                            .clicked()
                        {
                            self.perform(Command::Open(Source::Library(&entry.name)));
                        }
                    });
                });
        });
        row.response.widget_info(|| {
            egui::WidgetInfo::labeled(egui::accesskit::Role::Button, true, format!("Stamp {}", entry.name))
        });
        let id = row.response.id;
        if row.response.on_hover_text("Click, then click on the canvas to stamp it").clicked() {
            self.perform(Command::Stamp(Source::Library(&entry.name)));
            ui.memory_mut(|memory| memory.surrender_focus(id));
        }
    }

    fn show_folders(&mut self, ui: &mut Ui) {
        let mut commands = Vec::new();
        for listed in self.workspace.folders().into_iter().flatten() {
            CollapsingHeader::new(format!("{} ({})", listed.title, listed.files.len())).id_salt(&listed.folder).show(
                ui,
                |ui| {
                    show_tree(ui, &listed.files, 0, &mut commands);
                    if listed.is_own && text_button(ui, Icon::X, "Take off the list").clicked() {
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
        commands.into_iter().for_each(|command| self.perform(command));
    }

    /// Says whether there were any.
    fn show_matching_files(&mut self, ui: &mut Ui) -> bool {
        let (mut commands, mut has_matches) = (Vec::new(), false);
        for listed in self.workspace.folders().into_iter().flatten() {
            for (index, (name, path)) in
                listed.files.iter().filter(|(name, _)| self.library.matches(name)).take(MOST_MATCHES).enumerate()
            {
                if index == 0 {
                    section(ui, &listed.title);
                }
                show_file(ui, name, path, &mut commands);
                has_matches = true;
            }
        }
        commands.into_iter().for_each(|command| self.perform(command));
        has_matches
    }
}

/// The files share their first `depth` folders.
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
            None => group.iter().for_each(|(name, path)| show_file(ui, name, path, commands)),
        }
    }
}

fn show_file(ui: &mut Ui, name: &str, path: &std::path::Path, commands: &mut Vec<Command>) {
    let short = name.rsplit('/').next().unwrap_or(name);
    ui.allocate_ui_with_layout(vec2(ui.available_width(), 26.0), Layout::right_to_left(Align::Center), |ui| {
        if icon_button(ui, Icon::Stamp, &format!("Stamp {short}"), false)
            .on_hover_text("Stamp it into this world")
            .clicked()
        {
            commands.push(Command::Stamp(Source::File(path.into())));
        }
        let button = Button::new((short, egui::Atom::grow()))
            .frame_when_inactive(false)
            .truncate()
            .min_size(vec2(ui.available_width(), 0.0));
        if ui.add(button).on_hover_text(format!("Open {name}")).clicked() {
            commands.push(Command::Open(Source::File(path.into())));
        }
    });
}
