//! What the window remembers between runs.

use super::session::Session;
use crate::render::palette::{Colour, PickedColours};
use crate::render::theme::Theme;
use crate::{Rule, files};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

const VERSION: u32 = 1;
pub(crate) const MAX_SOUP_SIDE: u32 = 16_384;
pub(crate) const MAX_SEARCH_THREADS: usize = 1024;
const MAX_RECENT_FILES: usize = 10;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Appearance {
    #[default]
    System,
    Dark,
    Light,
}

/// The keys of each command whose keys the user has changed, by the name of the command.
pub(crate) type KeySettings = BTreeMap<String, Vec<String>>;

/// The colours that the user has picked for one theme.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub(crate) struct ThemeColours {
    pub background: Option<Colour>,
    pub live: Option<Colour>,
}

#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub(crate) struct Settings {
    version: u32,
    pub theme: Theme,
    pub trails: bool,
    /// Until the user chooses, the glow is on if a graphics card draws it.
    pub glow: Option<bool>,
    pub reduce_flashing: bool,
    pub theme_colours: BTreeMap<Theme, ThemeColours>,
    /// The colours that the user has picked, by the rule's spelling and then by the state's number.
    pub state_colours: BTreeMap<String, BTreeMap<String, Colour>>,
    pub appearance: Appearance,
    pub grid_lines: bool,
    /// The number of cells between major grid lines, or 0 for no such lines.
    pub major_lines: u32,
    pub axes: bool,
    pub minimap: bool,
    /// The side of a soup on the plane.
    pub soup_side: u32,
    pub brush_size: u32,
    pub density_percent: u32,
    /// The generations that Tab advances by.
    pub big_step: u64,
    /// The memory for undo and rewind.
    pub history_mebibytes: u32,
    pub has_seen_hints: bool,
    /// The width and height of the window, in points.
    pub window_size: [u32; 2],
    pub is_maximised: bool,
    pub recent_files: Vec<PathBuf>,
    pub recent_scripts: Vec<PathBuf>,
    pub recent_searches: Vec<PathBuf>,
    /// The prefix of the IDs of a new search's soups. If it is empty, each search gets a new one.
    pub search_root: String,
    /// The threads that a search uses, or 0 for one on each core.
    pub search_threads: usize,
    pub pattern_folders: Vec<PathBuf>,
    /// Whether a start brings back the `session`, and also the `open_files` if it is given no pattern.
    pub reopens_files: bool,
    pub open_files: Vec<PathBuf>,
    pub session: Session,
    /// The rule and the speed of a new tab. If one is empty, the new tab takes that of the active tab.
    pub new_tab_rule: String,
    pub new_tab_speed: String,
    pub keys: KeySettings,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            version: VERSION,
            theme: Theme::default(),
            trails: true,
            glow: None,
            reduce_flashing: false,
            theme_colours: BTreeMap::new(),
            state_colours: BTreeMap::new(),
            appearance: Appearance::default(),
            grid_lines: true,
            major_lines: 10,
            axes: false,
            minimap: false,
            soup_side: 40,
            brush_size: 1,
            density_percent: 35,
            big_step: 100,
            history_mebibytes: 256,
            has_seen_hints: false,
            window_size: [1280, 800],
            is_maximised: false,
            recent_files: Vec::new(),
            recent_scripts: Vec::new(),
            recent_searches: Vec::new(),
            search_root: String::new(),
            search_threads: 0,
            pattern_folders: Vec::new(),
            reopens_files: false,
            open_files: Vec::new(),
            session: Session::default(),
            new_tab_rule: String::new(),
            new_tab_speed: String::new(),
            keys: KeySettings::new(),
        }
    }
}

#[derive(Debug, thiserror::Error)]
enum SettingsError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("{}", .0.message())]
    Malformed(#[from] toml::de::Error),
    #[error("a later release wrote it")]
    LaterVersion,
}

impl Settings {
    /// Returns the settings, and the entries of the file whose values are not valid. Those take their defaults.
    fn read(path: &Path) -> Result<(Self, toml::Table), SettingsError> {
        let text = match fs::read_to_string(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => String::new(),
            other => other?,
        };
        let is_valid = |(name, value): &(String, toml::Value)| {
            name == "version" || toml::Table::from_iter([(name.clone(), value.clone())]).try_into::<Self>().is_ok()
        };
        let (valid, invalid): (toml::Table, toml::Table) = text.parse::<toml::Table>()?.into_iter().partition(is_valid);
        let mut settings: Self = valid.try_into()?;
        if settings.version > VERSION {
            return Err(SettingsError::LaterVersion);
        }
        settings.brush_size = settings.brush_size.clamp(1, crate::editing::tools::MAX_BRUSH_SIZE);
        settings.density_percent = settings.density_percent.min(100);
        settings.soup_side = settings.soup_side.clamp(1, MAX_SOUP_SIDE);
        settings.big_step = settings.big_step.max(1);
        settings.search_threads = settings.search_threads.min(MAX_SEARCH_THREADS);
        settings.history_mebibytes = settings.history_mebibytes.max(1);
        settings.window_size = settings.window_size.map(|side| side.clamp(300, 8192));
        Ok((settings, invalid))
    }

    pub(crate) fn picked_colours(&self, theme: Theme, rule: &Rule) -> PickedColours {
        let ThemeColours { background, live } = self.theme_colours.get(&theme).copied().unwrap_or_default();
        let picked_states = self.state_colours.get(&rule.text_without_grid()).into_iter().flatten();
        let states = picked_states.filter_map(|(state, colour)| Some((state.parse().ok()?, *colour))).collect();
        PickedColours { background, live, states }
    }

    pub(crate) fn note_recent(&mut self, path: &Path) {
        put_first(&mut self.recent_files, path);
    }

    pub(crate) fn note_recent_script(&mut self, path: &Path) {
        put_first(&mut self.recent_scripts, path);
    }

    pub(crate) fn note_recent_search(&mut self, path: &Path) {
        put_first(&mut self.recent_searches, path);
    }
}

fn put_first(recent: &mut Vec<PathBuf>, path: &Path) {
    // TOML holds only Unicode.
    if let Some(path) = std::path::absolute(path).ok().filter(|path| path.to_str().is_some()) {
        recent.retain(|known| *known != path);
        recent.insert(0, path);
        recent.truncate(MAX_RECENT_FILES);
    }
}

/// The settings file, and what it holds.
#[derive(Default)]
pub(crate) struct SettingsFile {
    path: Option<PathBuf>,
    pub stored: Settings,
}

impl SettingsFile {
    /// Reads the file. If it cannot be read, it is renamed and the defaults apply. The text is a notice about any
    /// fault.
    pub(crate) fn open(path: PathBuf) -> (Self, Option<String>) {
        let cause = match Settings::read(&path) {
            Ok((stored, invalid)) => {
                let names = invalid.keys().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ");
                let notice = format!("{} has an invalid value for {names}, so the default applies.", path.display());
                return (Self { path: Some(path), stored }, Some(notice).filter(|_| !invalid.is_empty()));
            }
            Err(cause) => cause,
        };
        let names = (1..).map(|number| path.with_extension(format!("damaged-{number}.toml")));
        let aside = names.into_iter().find(|name| !name.exists()).unwrap_or_default();
        let is_aside = fs::rename(&path, &aside).is_ok();
        let fate =
            if is_aside { format!("It was set aside as {}", aside.display()) } else { "It is left as it is".into() };
        let notice = format!("The settings file cannot be read ({cause}), so the defaults apply. {fate}.");
        (Self { path: is_aside.then_some(path), stored: Settings::default() }, Some(notice))
    }

    pub(crate) fn store(&mut self, settings: &Settings) -> io::Result<()> {
        if self.stored == *settings {
            return Ok(());
        }
        let before = std::mem::replace(&mut self.stored, settings.clone());
        let Some(path) = &self.path else { return Ok(()) };
        // Another window may have stored its own changes since.
        let (theirs, invalid) = Settings::read(path).map_err(io::Error::other)?;
        let text = toml::to_string(&merged(&before, settings, &theirs, invalid).map_err(io::Error::other)?);
        let text = text.map_err(io::Error::other)?;
        files::create_parent(path)?;
        files::write_atomically(path, |file| file.write_all(text.as_bytes()))
    }
}

/// Returns their list, with the paths that we have added since `before`, and without those that we have removed.
fn merged_list(before: &[PathBuf], ours: &[PathBuf], theirs: &[PathBuf]) -> Vec<PathBuf> {
    let kept = ours.iter().filter(|path| theirs.contains(path) || !before.contains(path));
    let added = theirs.iter().filter(|path| !ours.contains(path) && !before.contains(path));
    let mut list: Vec<PathBuf> = kept.cloned().collect();
    // Their new paths go behind our newest one.
    let place = list.len().min(1);
    list.splice(place..place, added.cloned());
    list
}

/// Returns their settings, with every value that we have changed since `before`.
fn merged(
    before: &Settings,
    ours: &Settings,
    theirs: &Settings,
    invalid: toml::Table,
) -> Result<toml::Table, toml::ser::Error> {
    let mut ours = ours.clone();
    if ours.recent_files != before.recent_files {
        ours.recent_files = merged_list(&before.recent_files, &ours.recent_files, &theirs.recent_files);
        ours.recent_files.truncate(MAX_RECENT_FILES);
    }
    if ours.recent_scripts != before.recent_scripts {
        ours.recent_scripts = merged_list(&before.recent_scripts, &ours.recent_scripts, &theirs.recent_scripts);
        ours.recent_scripts.truncate(MAX_RECENT_FILES);
    }
    if ours.recent_searches != before.recent_searches {
        ours.recent_searches = merged_list(&before.recent_searches, &ours.recent_searches, &theirs.recent_searches);
        ours.recent_searches.truncate(MAX_RECENT_FILES);
    }
    if ours.pattern_folders != before.pattern_folders {
        ours.pattern_folders = merged_list(&before.pattern_folders, &ours.pattern_folders, &theirs.pattern_folders);
    }
    let before = toml::Table::try_from(before)?;
    let mut table = toml::Table::try_from(theirs)?;
    // An invalid value stays in the file for the user to correct, unless they change that setting in the window.
    table.extend(invalid);
    table.extend(toml::Table::try_from(ours)?.into_iter().filter(|(name, value)| before.get(name) != Some(value)));
    Ok(table)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn version_1_opens_whole_and_is_written_back_the_same() {
        let sample = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/samples/settings-v1.toml");
        let expected = Settings {
            version: 1,
            theme: Theme::ColourBlind,
            appearance: Appearance::Light,
            grid_lines: false,
            brush_size: 3,
            density_percent: 20,
            big_step: 64,
            history_mebibytes: 512,
            has_seen_hints: true,
            window_size: [1000, 700],
            recent_files: vec!["/patterns/a \"b\".rle".into()],
            pattern_folders: vec!["/patterns".into()],
            ..Settings::default()
        };
        assert_eq!(Settings::read(&sample).unwrap(), (expected.clone(), toml::Table::new()));
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("new/settings.toml");
        SettingsFile::open(path.clone()).0.store(&expected).unwrap();
        assert_eq!(SettingsFile::open(path).0.stored, expected);
    }

    #[test]
    fn picked_colours_and_effects_open_whole_and_are_written_back_the_same() {
        let sample = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/samples/settings-v1-colours.toml");
        let settings = Settings::read(&sample).unwrap().0;
        assert_eq!((settings.trails, settings.glow, settings.reduce_flashing), (false, Some(true), true));
        let expected = PickedColours { background: Some([1, 2, 3]), live: None, states: [(2, [250, 0, 9])].into() };
        assert_eq!(settings.picked_colours(Theme::OneColour, &"/2/3".parse().unwrap()), expected);
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("settings.toml");
        SettingsFile::open(path.clone()).0.store(&settings).unwrap();
        assert_eq!(SettingsFile::open(path).0.stored, settings);
    }

    #[test]
    fn keys_and_the_session_open_whole_and_are_written_back_the_same() {
        let sample = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/samples/settings-v1-session.toml");
        let (settings, invalid) = Settings::read(&sample).unwrap();
        assert!(invalid.is_empty() && settings.is_maximised);
        assert_eq!((&*settings.new_tab_rule, &*settings.new_tab_speed), ("HighLife", "8/frame"));
        assert_eq!((&*settings.search_root, settings.search_threads, settings.recent_searches.len()), ("mine_", 3, 1));
        assert_eq!(settings.keys["undo"], ["U", "Ctrl+Alt+Z"]);
        assert_eq!(settings.session.tool, crate::editing::tools::Tool::Lasso);
        assert_eq!(settings.session.tabs[0].view().unwrap().middle.cell, crate::Point::new(-10_i128.pow(30), 7));
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("settings.toml");
        SettingsFile::open(path.clone()).0.store(&settings).unwrap();
        assert_eq!(SettingsFile::open(path).0.stored, settings);
    }

    #[test]
    fn two_windows_keep_each_others_changes() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("settings.toml");
        let [mut first, mut second] = [(); 2].map(|()| SettingsFile::open(path.clone()).0);
        let mut ours = Settings { brush_size: 5, recent_files: vec!["/a".into()], ..Settings::default() };
        first.store(&ours).unwrap();
        second.store(&Settings { big_step: 7, recent_files: vec!["/b".into()], ..Settings::default() }).unwrap();
        ours.grid_lines = false;
        first.store(&ours).unwrap();
        let both = Settings { big_step: 7, recent_files: vec!["/b".into(), "/a".into()], ..ours };
        assert_eq!(Settings::read(&path).unwrap().0, both);
    }

    #[test]
    fn one_bad_value_is_named_and_the_others_are_kept() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("settings.toml");
        fs::write(&path, "version = 1\ntheme = \"plaid\"\nbrush_size = 7\nbig_step = -3\n").unwrap();
        let (mut file, notice) = SettingsFile::open(path.clone());
        assert!(notice.unwrap().contains("`big_step`, `theme`"));
        assert_eq!(file.stored, Settings { brush_size: 7, ..Settings::default() });
        file.store(&Settings { big_step: 9, ..file.stored.clone() }).unwrap();
        let text = fs::read_to_string(&path).unwrap();
        assert!(["plaid", "brush_size = 7", "big_step = 9"].iter().all(|part| text.contains(part)), "{text}");
    }

    #[test]
    fn damaged_files_are_set_aside_one_after_another() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("settings.toml");
        for (number, content) in (1..).zip([&b"theme = [oops"[..], b"\xff\xfe", b"version = 99"]) {
            fs::write(&path, content).unwrap();
            let (mut file, notice) = SettingsFile::open(path.clone());
            assert!(notice.unwrap().contains("set aside"));
            file.store(&Settings { brush_size: 2, ..Settings::default() }).unwrap();
            assert_eq!(fs::read(folder.path().join(format!("settings.damaged-{number}.toml"))).unwrap(), content);
        }
    }
}
