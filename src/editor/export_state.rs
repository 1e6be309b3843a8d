//! What the workspace keeps for the export dialog and for the Record button.

use super::file_dialog::PictureRequest;
use super::jobs::Failure;
use crate::render::preview::Preview;
use crate::render::recorder::Recorder;
use std::sync::Arc;
use std::time::Instant;

/// What the export dialog shows for one request.
pub(crate) struct ExportPreview {
    pub request: PictureRequest,
    pub outcome: Result<Preview, Failure>,
}

#[derive(Default)]
pub(super) struct Exports {
    pub preview: Option<Arc<ExportPreview>>,
    /// The recorder and the time at which it started, while it records.
    pub recorder: Option<(Recorder, Instant)>,
    /// The last GIF. It is kept so that it can still be saved after a cancelled dialog.
    pub last_recording: Option<Arc<Vec<u8>>>,
}
