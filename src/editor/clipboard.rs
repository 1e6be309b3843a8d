//! The editor's side of the system clipboard, which only the window can read and write.

/// What the clipboard's text has been asked for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum ClipboardUse {
    #[default]
    Paste,
    /// The text replaces the copies that have been found.
    Replace,
    Open,
    Run,
    ForScript,
}

/// Collects what the editor wants from the clipboard, until the window next looks.
#[derive(Default)]
pub(crate) struct Clipboard {
    text_to_copy: Option<String>,
    wants_text: bool,
    /// What the next text from the clipboard is for. Text that nobody has asked for is pasted.
    next_use: ClipboardUse,
}

impl Clipboard {
    pub(super) fn copy(&mut self, text: String) {
        self.text_to_copy = Some(text);
    }

    pub(super) fn ask_for_text(&mut self, next_use: ClipboardUse) {
        self.wants_text = true;
        self.next_use = next_use;
    }

    pub(super) fn take_use(&mut self) -> ClipboardUse {
        std::mem::take(&mut self.next_use)
    }

    /// Returns whether text has been asked for that is not simply to be pasted.
    pub(crate) fn is_waiting(&self) -> bool {
        self.next_use != ClipboardUse::Paste
    }

    pub(super) fn is_wanted_by_a_script(&self) -> bool {
        self.next_use == ClipboardUse::ForScript
    }

    pub(crate) fn take_text_to_copy(&mut self) -> Option<String> {
        self.text_to_copy.take()
    }

    /// Returns whether the window must read the clipboard, and send its text with `Command::PasteText`.
    pub(crate) fn take_request_for_text(&mut self) -> bool {
        std::mem::take(&mut self.wants_text)
    }
}
