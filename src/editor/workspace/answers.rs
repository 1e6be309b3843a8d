//! Acts on the user's answers to questions.

use super::clipboard::GhostUse;
use super::state::Workspace;
use crate::editor::file_dialog::Purpose;
use crate::editor::question::{Answer, Expected, Question, SaveRequest};
use crate::editor::source::Source;
use crate::editor::tab_id::TabId;

impl Workspace {
    fn discard_changes(&mut self, id: TabId) {
        let changes = self.find(id).map_or(0, |tab| tab.change_count());
        if let Some(closing) = &mut self.closing {
            closing.discarded.push((id, changes));
        }
    }

    pub(super) fn answer(&mut self, answer: Answer) {
        let Some(question) = self.questions.pop_front() else { return };
        match (question, answer) {
            (Question::RunScript(path), Answer::Yes) => self.run_script_file(&path),
            (Question::Script(_), answer) => self.answer_script(answer),
            (Question::Discard(id), Answer::Yes) => self.save(id),
            (Question::Discard(id), Answer::No) => self.discard_changes(id),
            (Question::DiscardSearch(_), Answer::Yes) => self.choose_path(self.active, Purpose::SaveSearch),
            (Question::DiscardSearch(_), Answer::No) => self.search = None,
            (Question::DiscardAll(tabs), Answer::Yes) => {
                if let Some(closing) = &mut self.closing {
                    closing.to_save = tabs.into_iter().map(|(id, _)| id).collect();
                }
            }
            (Question::DiscardAll(tabs), Answer::No) => {
                for (id, _) in tabs {
                    self.discard_changes(id);
                }
            }
            (Question::Cut(id, rule, _), Answer::Yes) => {
                if let Some(tab) = self.find_mut(id) {
                    tab.change_rule(rule, true);
                }
            }
            (Question::Recover(files), Answer::Yes) => self.recover(files),
            (Question::Recover(files), Answer::No) => {
                for file in files {
                    file.discard();
                }
            }
            (Question::Lossy(id, request, _), Answer::Yes) => {
                self.save_as(id, SaveRequest { may_lose: true, ..request })
            }
            (Question::Changed(id, request), Answer::Yes) => {
                self.save_as(id, SaveRequest { expected: Expected::Anything, ..request })
            }
            (Question::Changed(id, _), Answer::No) => self.choose_path(id, Purpose::Save),
            (Question::Path(id, purpose, _), Answer::Path(typed)) => {
                let at_home = typed.trim().strip_prefix("~/").and_then(|rest| Some(std::env::home_dir()?.join(rest)));
                self.use_path(id, purpose, at_home.unwrap_or_else(|| typed.trim().into()), false);
            }
            (Question::Path(_, purpose, _) | Question::Overwrite(_, purpose, _), Answer::Cancel) => {
                self.give_up_path(&purpose)
            }
            (Question::Overwrite(id, purpose, path), Answer::Yes) => self.use_path(id, purpose, path, true),
            (Question::Pick { source, is_for_pasting, .. }, Answer::Pattern(number)) => {
                let picked = Source::Picked(Box::new(source), number);
                if is_for_pasting { self.stamp(picked, GhostUse::Pasted) } else { self.to_open.push_back(picked) }
            }
            (Question::InstallRule(id, offer), answer @ (Answer::Yes | Answer::No)) => {
                let is_installed = self.install_rule(&offer);
                if let Some(tab) = self.find_mut(id).filter(|_| is_installed && answer == Answer::Yes) {
                    tab.change_rule(offer.rule, false);
                }
            }
            _ => self.cancel_leaving(),
        }
    }
}
