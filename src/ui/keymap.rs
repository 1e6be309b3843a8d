//! The keys in force: those of the table of commands, with the user's changes from the settings.
//!
//! A [`Keymap`] has one [`Binding`] for each command, and one for each script that has been given a key. The settings
//! hold only the bindings that differ from the table, by their names.

use super::commands::{Action, GROUPS};
use crate::editor::command::Command;
use crate::editor::settings::KeySettings;
use crate::text;
use egui::{Key, KeyboardShortcut, ModifierNames, Modifiers};
use std::path::Path;

const SCRIPT_PREFIX: &str = "script:";
pub(super) const SCRIPTS_GROUP: &str = "Your scripts";
const IS_MAC: bool = cfg!(target_os = "macos");
/// The names of the modifiers in the settings. On macOS, `Ctrl` stands for Cmd and `Control` for the control key.
const MODIFIERS: [(&str, Modifiers); 4] =
    [("Ctrl", Modifiers::COMMAND), ("Control", Modifiers::CTRL), ("Alt", Modifiers::ALT), ("Shift", Modifiers::SHIFT)];

#[derive(Clone, PartialEq)]
pub(super) struct Binding {
    /// Its name in the settings.
    pub name: String,
    pub label: String,
    pub group: &'static str,
    pub action: Action,
    /// Menus show the first.
    pub keys: Vec<KeyboardShortcut>,
    pub usual_keys: Vec<KeyboardShortcut>,
}

impl Binding {
    /// Returns a script's binding without any key. The settings can hold only paths in Unicode.
    pub(super) fn of_script(path: &Path) -> Option<Self> {
        Some(Self {
            name: format!("{SCRIPT_PREFIX}{}", path.to_str()?),
            label: text::printable(&path.file_name()?.to_string_lossy()),
            group: SCRIPTS_GROUP,
            action: Command::RunScriptFile(path.into()).into(),
            keys: Vec::new(),
            usual_keys: Vec::new(),
        })
    }

    /// Gives it these keys in the settings.
    pub(super) fn store(&self, keys: &[KeyboardShortcut], settings: &mut KeySettings) {
        if keys == self.usual_keys {
            settings.remove(&self.name);
        } else {
            settings.insert(self.name.clone(), keys.iter().map(spelling).collect());
        }
    }
}

/// Returns a command's name in the settings, such as `save-as`. A test has a sample of all names, so that rewording a
/// label cannot lose a user's keys unnoticed.
fn name_of(label: &str) -> String {
    let words = label.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("-").to_lowercase()
}

fn spelling(shortcut: &KeyboardShortcut) -> String {
    let held = MODIFIERS.into_iter().filter(|(_, modifier)| shortcut.modifiers.plus(*modifier) == shortcut.modifiers);
    held.map(|(name, _)| name).chain([shortcut.logical_key.name()]).collect::<Vec<_>>().join("+")
}

fn parse(spelling: &str) -> Option<KeyboardShortcut> {
    let mut words = spelling.split('+').map(str::trim);
    let key = Key::from_name(words.next_back()?)?;
    let modifier = |word: &str| MODIFIERS.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(word));
    let held = words.try_fold(Modifiers::NONE, |held, word| Some(held.plus(modifier(word)?.1)))?;
    Some(KeyboardShortcut::new(held, key))
}

/// Returns a key as the window shows it.
pub(super) fn in_words(shortcut: &KeyboardShortcut) -> String {
    match shortcut.logical_key {
        _ if shortcut.modifiers != Modifiers::NONE => shortcut.format(&ModifierNames::NAMES, IS_MAC),
        Key::Comma => "<".into(),
        Key::Period => ">".into(),
        Key::Minus => "-".into(),
        Key::Escape => "Esc".into(),
        key @ (Key::Plus | Key::Equals | Key::OpenBracket | Key::CloseBracket) => key.symbol_or_name().into(),
        _ => shortcut.format(&ModifierNames::NAMES, IS_MAC),
    }
}

pub(super) fn is_digit(key: Key) -> bool {
    key.name().parse::<u8>().is_ok()
}

/// Many keyboards need Shift or AltGr to reach these keys at all.
fn is_symbol(key: Key) -> bool {
    matches!(key, Key::Plus | Key::Equals | Key::OpenBracket | Key::CloseBracket)
}

/// Returns the one way to write a key that is pressed with some modifiers.
pub(super) fn shortcut_of(key: Key, held: Modifiers) -> KeyboardShortcut {
    let ignores_shift = is_digit(key) || is_symbol(key) || matches!(key, Key::Comma | Key::Period);
    let modifiers = Modifiers {
        command: held.command || held.mac_cmd || held.ctrl && !IS_MAC,
        ctrl: held.ctrl && IS_MAC,
        mac_cmd: false,
        alt: held.alt,
        shift: held.shift && !ignores_shift,
    };
    KeyboardShortcut::new(modifiers, key)
}

pub(super) fn is_same(first: &KeyboardShortcut, second: &KeyboardShortcut) -> bool {
    shortcut_of(first.logical_key, first.modifiers) == shortcut_of(second.logical_key, second.modifiers)
}

pub(super) struct Keymap {
    pub settings: KeySettings,
    pub bindings: Vec<Binding>,
    /// The names and keys in the settings that mean nothing.
    pub unknown: Vec<String>,
}

impl Keymap {
    pub(super) fn new(settings: &KeySettings) -> Self {
        let entries = GROUPS.iter().flat_map(|group| group.entries().map(|entry| (group.title, entry)));
        let commands = entries.map(|(group, entry)| Binding {
            name: name_of(entry.label),
            label: entry.label.trim_end_matches('…').into(),
            group,
            action: entry.action.clone(),
            keys: entry.shortcuts.clone(),
            usual_keys: entry.shortcuts.clone(),
        });
        let scripts =
            settings.keys().filter_map(|name| Binding::of_script(Path::new(name.strip_prefix(SCRIPT_PREFIX)?)));
        let mut bindings: Vec<Binding> = commands.chain(scripts).collect();
        let mut unknown = Vec::new();
        for (name, spellings) in settings {
            let Some(binding) = bindings.iter_mut().find(|binding| binding.name == *name) else {
                unknown.push(text::quoted(name));
                continue;
            };
            binding.keys = spellings.iter().filter_map(|spelling| parse(spelling)).collect();
            unknown.extend(spellings.iter().filter(|spelling| parse(spelling).is_none()).map(|key| text::quoted(key)));
        }
        Self { settings: settings.clone(), bindings, unknown }
    }

    /// Returns the bindings that have a key.
    pub(super) fn users_of(&self, key: &KeyboardShortcut) -> Vec<&Binding> {
        self.bindings.iter().filter(|binding| binding.keys.iter().any(|own| is_same(own, key))).collect()
    }

    /// Returns the binding that a key triggers. If several have it, one that the user has given it to wins.
    fn owner_of(&self, key: &KeyboardShortcut) -> Option<&Binding> {
        self.users_of(key).into_iter().min_by_key(|binding| binding.usual_keys.iter().any(|own| is_same(own, key)))
    }

    pub(super) fn pressed(&self, key: Key, held: Modifiers) -> Option<Action> {
        // Without Ctrl or Alt these two keys arrive as text too, and are read there.
        if matches!(key, Key::Comma | Key::Period) && shortcut_of(key, held).modifiers == Modifiers::NONE {
            return None;
        }
        let with_alt_gr = || self.owner_of(&shortcut_of(key, Modifiers::NONE)).filter(|_| is_symbol(key) && held.alt);
        self.owner_of(&shortcut_of(key, held)).or_else(with_alt_gr).map(|binding| binding.action.clone())
    }

    /// egui has no keys for `<` and `>`, and their place differs between keyboards, so they are read as text.
    pub(super) fn typed(&self, text: &str) -> Option<Action> {
        let key = match text {
            "<" | "," => Key::Comma,
            ">" | "." => Key::Period,
            _ => return None,
        };
        self.owner_of(&shortcut_of(key, Modifiers::NONE)).map(|binding| binding.action.clone())
    }

    /// Returns the first key that triggers an action, or an empty text if it has none.
    pub(super) fn key_for(&self, action: &Action) -> String {
        let keys = self.bindings.iter().filter(|binding| binding.action == *action).flat_map(|binding| &binding.keys);
        let mut in_force = keys.filter(|key| self.owner_of(key).is_some_and(|owner| owner.action == *action));
        in_force.next().map(in_words).unwrap_or_default()
    }

    /// Returns some words, followed by an action's key in brackets if it has one.
    pub(super) fn with_key(&self, words: &str, action: impl Into<Action>) -> String {
        match self.key_for(&action.into()) {
            key if key.is_empty() => words.into(),
            key => format!("{words} ({key})"),
        }
    }

    /// Returns the key for an action, or else how to reach it without one, for use in a sentence.
    pub(super) fn key_or(&self, action: impl Into<Action>, otherwise: &str) -> String {
        Some(self.key_for(&action.into())).filter(|key| !key.is_empty()).unwrap_or_else(|| otherwise.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_key_has_two_meanings_and_no_name_two_commands() {
        let keymap = Keymap::new(&KeySettings::new());
        for binding in &keymap.bindings {
            assert_eq!(
                keymap.bindings.iter().filter(|other| other.name == binding.name).count(),
                1,
                "{}",
                binding.name
            );
            for key in &binding.keys {
                assert_eq!(keymap.users_of(key).len(), 1, "{}", binding.name);
                assert_eq!(parse(&spelling(key)), Some(*key));
            }
        }
    }

    #[test]
    fn every_name_that_has_been_stored_still_means_a_command() {
        let names = include_str!("../../tests/samples/key-names.txt").lines();
        let keymap = Keymap::new(&names.map(|name| (name.to_owned(), Vec::new())).collect());
        assert_eq!(keymap.unknown, Vec::<String>::new());
        let unlisted = keymap.bindings.iter().filter(|binding| !keymap.settings.contains_key(&binding.name));
        assert_eq!(unlisted.map(|binding| &binding.name).collect::<Vec<_>>(), Vec::<&String>::new(), "add these");
    }

    #[test]
    fn a_users_key_wins_a_conflict_and_nonsense_is_named() {
        let settings = [("undo", vec!["r", "ctrl + alt + F5", "Hyper+Q"]), ("fly", vec!["F"])];
        let owned = |(name, keys): (&str, Vec<&str>)| (name.to_owned(), keys.into_iter().map(String::from).collect());
        let keymap = Keymap::new(&settings.into_iter().map(owned).collect());
        let undo = Some(Command::Undo.into());
        assert_eq!(keymap.pressed(Key::R, Modifiers::NONE), undo);
        assert_eq!(keymap.pressed(Key::F5, Modifiers::COMMAND | Modifiers::ALT), undo);
        assert_eq!(keymap.pressed(Key::Z, Modifiers::COMMAND), None);
        assert_eq!(keymap.key_for(&Command::RandomFill { reseeds: true }.into()), "");
        assert_eq!(keymap.unknown, [text::quoted("fly"), text::quoted("Hyper+Q")]);
    }
}
