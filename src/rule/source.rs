//! Where the rules that need files are looked for.

use super::tabled::error::RuleFileError;
use super::tabled::file::{self, RuleFile};
use super::tabled::{Tabled, built_in};
use std::path::PathBuf;
use std::sync::Arc;

/// In the order of its fields, with the built-in rules before Golly's.
#[derive(Clone, Debug, Default)]
pub(crate) struct RuleSource {
    /// Those that came with a pattern, or with the worlds that are open.
    texts: Vec<Arc<RuleFile>>,
    folders: Vec<PathBuf>,
    gollys: Option<PathBuf>,
}

impl RuleSource {
    pub(crate) fn new(folders: Vec<PathBuf>, gollys: Option<PathBuf>) -> Self {
        Self { texts: Vec::new(), folders, gollys }
    }

    pub(crate) fn with_first(mut self, texts: Vec<RuleFile>) -> Self {
        self.texts.splice(..0, texts.into_iter().map(Arc::new));
        self
    }

    pub(crate) fn with_first_folders(mut self, folders: impl IntoIterator<Item = PathBuf>) -> Self {
        self.folders.splice(..0, folders);
        self
    }

    /// The files of this name, as they are needed.
    fn files<'a>(
        &'a self,
        name: &'a str,
        with_gollys: bool,
    ) -> impl Iterator<Item = Result<Arc<RuleFile>, RuleFileError>> {
        let texts = self.texts.iter().filter(move |file| file.name.eq_ignore_ascii_case(name)).cloned().map(Ok);
        let folders = self.folders.iter().chain(self.gollys.iter().filter(move |_| with_gollys));
        texts.chain(
            folders.filter_map(move |folder| RuleFile::open(folder, name).transpose()).map(|file| file.map(Arc::new)),
        )
    }

    pub(super) fn own_or_built_in(&self, name: &str) -> Result<Option<Tabled>, RuleFileError> {
        self.assemble(name, false)
    }

    pub(super) fn gollys(&self, name: &str) -> Result<Option<Tabled>, RuleFileError> {
        self.assemble(name, true)
    }

    /// The first file with a transition gives that. Earlier ones without any can give colours, names and icons.
    fn assemble(&self, name: &str, with_gollys: bool) -> Result<Option<Tabled>, RuleFileError> {
        let mut files = Vec::new();
        for file in self.files(name, with_gollys) {
            let file = file?;
            let has_transition = file.has_transition();
            files.push(file);
            if has_transition {
                // Rules whose names differ only after the last hyphen share these.
                let shared = name.rsplit_once('-').map(|(stem, _)| format!("{stem}-shared")).unwrap_or_default();
                files.extend(self.files(&shared, true).flatten().take(1));
                return Tabled::from_files(&files).map(Some);
            }
        }
        Ok(built_in::find(name)?.map(|tabled| tabled.restyled(&files)))
    }

    /// Of all that is there, sorted.
    pub(super) fn all_names(&self) -> Vec<String> {
        let mut names: Vec<String> = built_in::LISTED.iter().map(|(name, _)| name.to_string()).collect();
        names.extend(self.texts.iter().map(|file| file.name.clone()));
        names.extend(self.folders.iter().chain(&self.gollys).flat_map(|folder| file::names_in(folder)));
        names.retain(|name| !name.ends_with("-shared"));
        names.sort_by_key(|name| name.to_lowercase());
        names.dedup_by(|a, b| a.eq_ignore_ascii_case(b));
        names
    }

    /// The built-in tables, each with a line about it.
    pub(crate) const BUILT_IN: &[(&str, &str)] = &built_in::LISTED;
}
