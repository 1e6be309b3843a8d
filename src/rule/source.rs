//! Finds the files of rules that are given by name.

use super::names;
use super::tabled::error::RuleFileError;
use super::tabled::file::{self, RuleFile};
use super::tabled::{Tabled, built_in};
use crate::memory;
use std::path::PathBuf;
use std::sync::Arc;

/// The places to look for a rule file. They are searched in the order of the fields. The built-in rules and the
/// well-known names come just before Golly's folder.
#[derive(Clone, Debug, Default)]
pub(crate) struct RuleSource {
    /// Rule texts that came with a pattern, or that belong to open worlds.
    texts: Vec<Arc<RuleFile>>,
    folders: Vec<PathBuf>,
    /// The tables of rules that were in use earlier, whose files may lie elsewhere.
    remembered: Vec<Arc<RuleFile>>,
    golly_folder: Option<PathBuf>,
    /// The most bytes that compiling a table may take. The default is the default memory limit.
    memory_limit: Option<u64>,
}

impl RuleSource {
    pub(crate) fn new(folders: Vec<PathBuf>, golly_folder: Option<PathBuf>) -> Self {
        Self { folders, golly_folder, ..Self::default() }
    }

    pub(crate) fn with_memory_limit(self, bytes: u64) -> Self {
        Self { memory_limit: Some(bytes), ..self }
    }

    /// Keeps a table, so that its name still finds it when no folder has its file.
    pub(crate) fn remember(&mut self, file: RuleFile) {
        self.remembered.retain(|earlier| earlier.name != file.name);
        self.remembered.push(Arc::new(file));
    }

    /// Returns whether a table of this name came with the pattern.
    pub(crate) fn has_text_of(&self, name: &str) -> bool {
        self.texts.iter().any(|file| file.name.eq_ignore_ascii_case(name) && file.has_transition())
    }

    pub(crate) fn with_first(mut self, texts: Vec<RuleFile>) -> Self {
        self.texts.splice(..0, texts.into_iter().map(Arc::new));
        self
    }

    pub(crate) fn with_first_folders(mut self, folders: impl IntoIterator<Item = PathBuf>) -> Self {
        self.folders.splice(..0, folders);
        self
    }

    /// Lazily reads the files with this name.
    fn files<'a>(
        &'a self,
        name: &'a str,
        includes_golly: bool,
    ) -> impl Iterator<Item = Result<Arc<RuleFile>, RuleFileError>> {
        let among = move |texts: &'a [Arc<RuleFile>]| {
            texts.iter().filter(move |file| file.name.eq_ignore_ascii_case(name)).cloned().map(Ok)
        };
        let in_folder = move |folder: &PathBuf| Some(RuleFile::open(folder, name).transpose()?.map(Arc::new));
        among(&self.texts)
            .chain(self.folders.iter().filter_map(in_folder))
            .chain(among(&self.remembered))
            .chain(self.golly_folder.iter().filter(move |_| includes_golly).filter_map(in_folder))
    }

    pub(super) fn find_own_or_built_in(&self, name: &str) -> Result<Option<Tabled>, RuleFileError> {
        self.assemble(name, false)
    }

    pub(super) fn find_including_golly(&self, name: &str) -> Result<Option<Tabled>, RuleFileError> {
        self.assemble(name, true)
    }

    /// Loads the rule from the first file that has a table or a tree. Earlier files without one may still supply
    /// colours, names and icons.
    fn assemble(&self, name: &str, includes_golly: bool) -> Result<Option<Tabled>, RuleFileError> {
        let mut files = Vec::new();
        for file in self.files(name, includes_golly) {
            let file = file?;
            let has_transition = file.has_transition();
            files.push(file);
            if has_transition {
                // Rules whose names differ only after the last hyphen take their appearance from one shared file.
                let shared = name.rsplit_once('-').map(|(stem, _)| format!("{stem}-shared")).unwrap_or_default();
                files.extend(self.files(&shared, true).flatten().take(1));
                return Tabled::from_files(&files, self.memory_limit.unwrap_or_else(memory::default_limit)).map(Some);
            }
        }
        Ok(built_in::find(name)?.map(|tabled| tabled.restyled(&files)))
    }

    /// Explains why a name finds no rule, if there is a file of that name. Call this when nothing else was found.
    pub(super) fn file_without_transition(&self, name: &str) -> Option<RuleFileError> {
        let file = self.files(name, true).flatten().next()?;
        Some(RuleFileError::MissingTransition { name: file.name.clone() })
    }

    /// The names of all available rules, sorted.
    pub(super) fn all_names(&self) -> Vec<String> {
        let mut names: Vec<String> = built_in::LISTED.iter().map(|(name, _)| name.to_string()).collect();
        names.extend(self.texts.iter().map(|file| file.name.clone()));
        names.extend(self.folders.iter().flat_map(|folder| file::names_in(folder)));
        let in_golly = self.golly_folder.iter().flat_map(|folder| file::names_in(folder));
        names.extend(in_golly.filter(|name| names::spelling_of(name).is_none()));
        names.retain(|name| !name.ends_with("-shared"));
        names.sort_by_key(|name| name.to_lowercase());
        names.dedup_by(|a, b| a.eq_ignore_ascii_case(b));
        names
    }

    /// The built-in tables, each with a one-line description.
    pub(crate) const BUILT_IN: &[(&str, &str)] = &built_in::LISTED;
}
