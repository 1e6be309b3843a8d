//! Rules that need files: finding one by name, and installing one that has been pasted or opened.

use super::state::Workspace;
use crate::editor::jobs::{Failure, JobPurpose};
use crate::editor::question::{Question, RuleOffer};
use crate::editor::source::Source;
use crate::rule::{RuleFile, RuleSource};
use crate::{Rule, files};

impl Workspace {
    /// Returns where to look for a rule: in the open tabs, beside the active tab's file, and then in the usual folders.
    pub(crate) fn rule_source(&self) -> RuleSource {
        let tabs = [self.tab()].into_iter().chain(&self.tabs);
        let texts = tabs.filter_map(|tab| RuleFile::from_text(tab.frame.rule.file_text()?, 1).ok());
        let folder = self.tab().file.path.as_ref().and_then(|path| Some(path.parent()?.to_owned()));
        self.rules.clone().with_first_folders(folder).with_first(texts.collect())
    }

    /// Finds a rule and gives it to the active tab. The tab keeps its grid unless the text names one.
    pub(super) fn find_rule(&mut self, typed: String) {
        let source = self.rule_source();
        let grid = self.tab().frame.rule.topology();
        let find = move |_: &_| {
            let rule = Rule::find(&typed, &source)?;
            let warnings = rule.warnings(&typed);
            Ok((if typed.contains(':') { rule } else { rule.on(grid)? }, warnings))
        };
        self.jobs.cancel(|job| job.purpose == JobPurpose::ReadingRule);
        let id = self.active;
        self.spawn(JobPurpose::ReadingRule, Some(id), find, move |workspace, (rule, warnings)| {
            workspace.start_rule(id, rule);
            for warning in warnings {
                workspace.notices.show_error(warning);
            }
        });
    }

    /// Checks the rule that `source` holds, and asks whether to keep it.
    pub(super) fn ask_to_install_rule(&mut self, source: Source) {
        let id = self.active;
        let grid = self.tab().frame.rule.topology();
        let rules = self.rules.clone();
        let folder = self.rule_folder.clone();
        let check = move |_: &_| -> Result<_, Failure> {
            let file = source.read_rule()?;
            if !Rule::may_need_file(&file.name) {
                return Err(format!("{} already means a rule, so a table cannot have that name", file.name).into());
            }
            let path = folder.ok_or("there is no folder for rules")?.join(format!("{}.rule", file.name));
            let spelling = if grid.is_plane() { file.name.clone() } else { format!("{}:{grid}", file.name) };
            let rule = Rule::find(&spelling, &rules.with_first(vec![file.clone()]))?;
            let replaces = std::fs::read(&path).is_ok_and(|old| old != file.text().as_bytes());
            Ok(RuleOffer { file, rule, path, replaces })
        };
        self.spawn(JobPurpose::ReadingRule, Some(id), check, move |workspace, offer| {
            workspace.questions.push_back(Question::InstallRule(id, Box::new(offer)));
        });
    }

    pub(super) fn install_rule(&mut self, offer: &RuleOffer) -> bool {
        let written =
            offer.path.parent().map_or(Ok(()), std::fs::create_dir_all).and_then(|()| {
                files::write_atomically(&offer.path, |file| file.write_all(offer.file.text().as_bytes()))
            });
        match &written {
            Ok(()) => {
                self.notices.show(format!("installed {} in the list of rules", offer.file.name));
                for warning in offer.rule.warnings(&offer.file.name) {
                    self.notices.show_error(warning);
                }
            }
            Err(error) => self.notices.show_error(format!("cannot write {}: {error}", offer.path.display())),
        }
        written.is_ok()
    }
}
