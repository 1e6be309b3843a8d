//! A script's text, and where it came from.

use crate::text;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

const MAX_BYTES: u64 = 64 << 20;

pub(crate) const EXAMPLES: [(&str, &str); 5] = [
    ("longest-life.lua", include_str!("../../assets/scripts/longest-life.lua")),
    ("glider-lanes.lua", include_str!("../../assets/scripts/glider-lanes.lua")),
    ("rarest-find.lua", include_str!("../../assets/scripts/rarest-find.lua")),
    ("peak.py", include_str!("../../assets/scripts/peak.py")),
    ("ring.py", include_str!("../../assets/scripts/ring.py")),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Language {
    Lua,
    Python,
}

impl Language {
    pub(crate) fn of_path(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "lua" => Some(Self::Lua),
            "py" => Some(Self::Python),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Script {
    /// The name that messages use for the script.
    pub name: String,
    pub language: Language,
    pub(super) source: Vec<u8>,
    pub path: Option<PathBuf>,
    /// Whether this is a line typed in the console. Such a line has `g` predefined, and its value is printed.
    pub is_console_line: bool,
}

/// Why a script's file could not be opened.
#[derive(Debug, thiserror::Error)]
pub(crate) enum OpenScriptError {
    #[error("cannot run {}: the name must end in .lua or .py", path.display())]
    UnknownLanguage { path: PathBuf },
    #[error("cannot run {}: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: io::Error },
    #[error("cannot run {}: it is longer than {}", path.display(), text::bytes(MAX_BYTES))]
    TooLong { path: PathBuf },
}

impl Script {
    pub(crate) fn open(path: &Path) -> Result<Self, OpenScriptError> {
        let language = Language::of_path(path).ok_or_else(|| OpenScriptError::UnknownLanguage { path: path.into() })?;
        let mut source = Vec::new();
        std::fs::File::open(path)
            .and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut source))
            .map_err(|cause| OpenScriptError::Unreadable { path: path.into(), cause })?;
        if source.len() as u64 > MAX_BYTES {
            return Err(OpenScriptError::TooLong { path: path.into() });
        }
        let name = text::printable(&path.file_name().unwrap_or_default().to_string_lossy());
        Ok(Self { name, language, source, path: std::path::absolute(path).ok(), is_console_line: false })
    }

    /// Makes a script from text. It is taken for Python if it has an import statement, and for Lua otherwise.
    pub(crate) fn of_text(name: &str, text: &str) -> Self {
        let imports =
            |line: &str| line.starts_with("import ") || line.starts_with("from ") && line.contains(" import ");
        let language = if text.lines().any(imports) { Language::Python } else { Language::Lua };
        Self { name: name.into(), language, source: text.into(), path: None, is_console_line: false }
    }

    pub(crate) fn of_console_line(line: &str) -> Self {
        Self { language: Language::Lua, is_console_line: true, ..Self::of_text("console", line) }
    }

    /// Returns the folder that the script's relative paths start from.
    pub(super) fn folder(&self) -> PathBuf {
        self.path
            .as_deref()
            .and_then(Path::parent)
            .map_or_else(|| std::env::current_dir().unwrap_or_default(), Into::into)
    }
}
