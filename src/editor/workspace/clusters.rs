//! Shows the clusters of a pattern one after another.

use super::state::Workspace;
use crate::analysis::clusters::clusters;
use crate::editor::jobs::JobPurpose;
use crate::editor::tab::{CameraMove, Clusters};
use crate::editor::tab_id::TabId;
use crate::simulation::history::Moment;

impl Workspace {
    pub(super) fn visit_next_cluster(&mut self) {
        let tab = self.tab();
        let id = tab.id;
        let now = Moment { epoch: tab.frame.epoch, generation: tab.frame.generation.clone() };
        if tab.findings.clusters.as_ref().is_some_and(|clusters| clusters.moment == now) {
            return self.show_next_cluster(id);
        }
        let options = self.job_options();
        let snapshot = self.tab_mut().snapshot(None);
        let find = move |progress: &_| {
            let snapshot = snapshot()?;
            let places = clusters(&snapshot.document, &options, progress)?;
            Ok(Clusters { moment: Moment { epoch: snapshot.epoch, generation: snapshot.document.generation }, places })
        };
        self.spawn(JobPurpose::FindingClusters, Some(id), find, move |workspace, found| {
            if let Some(tab) = workspace.find_mut(id) {
                tab.findings.clusters = Some(found);
                workspace.show_next_cluster(id);
            }
        });
    }

    fn show_next_cluster(&mut self, id: TabId) {
        let Some(tab) = self.find_mut(id) else { return };
        let places = tab.findings.clusters.as_ref().map_or(&[][..], |clusters| &clusters.places);
        let Some(next) = tab.findings.cluster_visits.checked_rem(places.len()) else {
            return self.notices.show("there is no cluster, because the world is empty or holds only spaceships");
        };
        let words = format!("cluster {} of {}", next + 1, places.len());
        tab.view.next_camera_move = Some(CameraMove::Exactly(Some(places[next].clone())));
        tab.modes.follows = false;
        tab.findings.cluster_visits = next + 1;
        self.notices.show(words);
    }
}
