use super::screen::Screen;
use super::*;
use crate::EngineKind;
use crate::editor::tests::launch;
use crate::testing::{R_PENTOMINO, pattern};
use wgpu::CurrentSurfaceTexture;
use winit::platform::x11::EventLoopBuilderExtX11;

struct Faults(EventLoopProxy<Signal>);

fn draws_again(open_window: &mut OpenWindow) -> bool {
    let shown = |screen: &Screen| screen.is_configured && screen.failures == 0 && screen.gpu.check().is_ok();
    (0..3).any(|_| open_window.draw().is_ok() && shown(&open_window.screen))
}

impl ApplicationHandler<Signal> for Faults {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let mut launch = launch(pattern(R_PENTOMINO), "B3/S23:T200,200");
        launch.options.engine = Some(EngineKind::Gpu);
        let mut open_window = OpenWindow::open(event_loop, launch, &self.0).unwrap();
        for fault in [CurrentSurfaceTexture::Outdated, CurrentSurfaceTexture::Lost] {
            open_window.screen.apply(&screen::diagnose(fault).1);
            assert!(!open_window.screen.is_configured && draws_again(&mut open_window));
        }

        open_window.interface.workspace.perform(Command::BigStep);
        let before = open_window.interface.workspace.world();
        let lost = open_window.screen.gpu.clone();
        lost.device.destroy();
        assert!(draws_again(&mut open_window) && !Arc::ptr_eq(&lost, &open_window.screen.gpu));
        let workspace = &mut open_window.interface.workspace;
        assert_eq!(workspace.world(), before);
        assert!(workspace.notice_texts().contains("graphics device failed"), "{}", workspace.notice_texts());
        assert!(draws_again(&mut open_window));

        let lost = open_window.screen.gpu.clone();
        open_window.screen.loses_device_in_frame = true;
        open_window.draw().unwrap();
        assert!(draws_again(&mut open_window) && !Arc::ptr_eq(&lost, &open_window.screen.gpu));
        assert_eq!(open_window.interface.workspace.world(), before);
        event_loop.exit();
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, _: WindowEvent) {}
}

/// One test, since a process can have only one event loop.
#[test]
#[ignore = "needs a display and a graphics adapter"]
fn the_window_outlives_its_surface_and_its_device() {
    let event_loop = EventLoop::<Signal>::with_user_event().with_x11().with_any_thread(true).build().unwrap();
    let mut faults = Faults(event_loop.create_proxy());
    event_loop.run_app(&mut faults).unwrap();
}
