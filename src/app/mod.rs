//! The window and its event loop.
//!
//! [`run`] starts winit's loop with an `App`, which holds the `OpenWindow`. That passes input to egui, shows the
//! [`Interface`], and decides when to draw. Its `Screen` owns the surface and the graphics device.

mod icon;
mod screen;
#[cfg(all(test, target_os = "linux"))]
mod tests;
mod vsync;

use crate::editor::command::Command;
use crate::editor::{Launch, Workspace};
use crate::gpu::GpuProvider;
use crate::simulation::pacing::Speed;
use crate::ui::Interface;
use crate::{Progress, SimulationError};
use egui::{ViewportId, ViewportInfo};
use egui_winit::{ActionRequested, accesskit_winit};
use screen::Screen;
use std::sync::Arc;
use std::time::{Duration, Instant};
use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop, EventLoopProxy};
use winit::keyboard::NamedKey;
use winit::window::{Window, WindowId};

/// The shortest time between frames. Some drivers do not wait for the display, and would otherwise draw without a
/// pause.
const SHORTEST_FRAME: Duration = Duration::from_millis(6);

/// The height that a title bar and a task bar take from the screen, in points.
const BARS_HEIGHT: u32 = 72;

#[derive(Debug, thiserror::Error)]
pub(crate) enum WindowError {
    /// There is no display, or nothing to draw on it with.
    #[error("{0}")]
    Unavailable(String),
    /// The window was open, and could not go on.
    #[error("{0}")]
    Failed(String),
    #[error(transparent)]
    Simulation(#[from] SimulationError),
}

#[derive(Debug)]
enum Signal {
    /// Another thread has a result.
    Wake,
    Accessibility(accesskit_winit::Event),
}

impl From<accesskit_winit::Event> for Signal {
    fn from(event: accesskit_winit::Event) -> Self {
        Self::Accessibility(event)
    }
}

struct App<'a> {
    /// This is taken when the window opens.
    launch: Option<Launch>,
    proxy: EventLoopProxy<Signal>,
    interruption: &'a Progress,
    open_window: Option<OpenWindow>,
    outcome: Result<(), WindowError>,
}

/// Runs until the window is closed or `interruption` is cancelled. `on_wake` is given a way to
/// make the window look at `interruption`.
pub(crate) fn run(
    launch: Launch,
    interruption: &Progress,
    on_wake: impl FnOnce(Box<dyn Fn() + Send>),
) -> Result<(), WindowError> {
    let unavailable = |error: winit::error::EventLoopError| {
        // winit's message begins with a position in its own source code, which is of no use to the user.
        let error = error.to_string();
        WindowError::Unavailable(format!(
            "there is no display ({})",
            error.split_once(": ").map_or(&*error, |(_, cause)| cause).trim_end_matches('.')
        ))
    };
    let mut builder = EventLoop::<Signal>::with_user_event();
    // The default menu's Quit would end the process without a question. Without it, Cmd+Q is a key like any other.
    #[cfg(target_os = "macos")]
    winit::platform::macos::EventLoopBuilderExtMacOS::with_default_menu(&mut builder, false);
    let event_loop = builder.build().map_err(unavailable)?;
    let proxy = event_loop.create_proxy();
    on_wake(Box::new(move || drop(proxy.send_event(Signal::Wake))));
    let mut app = App {
        launch: Some(launch),
        proxy: event_loop.create_proxy(),
        interruption,
        open_window: None,
        outcome: Ok(()),
    };
    event_loop.run_app(&mut app).map_err(|error| WindowError::Failed(format!("the display failed: {error}")))?;
    app.outcome
}

struct OpenWindow {
    interface: Interface,
    screen: Screen,
    input: egui_winit::State,
    viewport: ViewportInfo,
    provider: Arc<GpuProvider>,
    window: Arc<Window>,
    last_frame: Instant,
    last_frame_cost: Duration,
    next_frame: Option<Instant>,
    next_poll: Option<Instant>,
}

fn within_monitor(event_loop: &ActiveEventLoop, [width, height]: [u32; 2]) -> LogicalSize<u32> {
    let monitor = event_loop.primary_monitor().or_else(|| event_loop.available_monitors().next());
    let room = monitor.map(|monitor| monitor.size().to_logical::<u32>(monitor.scale_factor()));
    let room = room.filter(|room| room.width > 0).unwrap_or(LogicalSize::new(width, height));
    LogicalSize::new(width.min(room.width), height.min(room.height.saturating_sub(BARS_HEIGHT).max(room.height / 2)))
}

impl OpenWindow {
    fn open(
        event_loop: &ActiveEventLoop,
        mut launch: Launch,
        proxy: &EventLoopProxy<Signal>,
    ) -> Result<Self, WindowError> {
        // AccessKit has to be attached before the window first shows.
        let attributes = Window::default_attributes()
            .with_title("Lifeloom")
            .with_window_icon(icon::window_icon())
            .with_visible(false);
        #[cfg(target_os = "linux")]
        let attributes = winit::platform::x11::WindowAttributesExtX11::with_name(attributes, "lifeloom", "lifeloom");
        #[cfg(windows)]
        let attributes =
            winit::platform::windows::WindowAttributesExtWindows::with_taskbar_icon(attributes, icon::window_icon());
        let window = Arc::new(
            event_loop.create_window(attributes).map_err(|error| WindowError::Unavailable(error.to_string()))?,
        );
        let screen = Screen::open(event_loop.owned_display_handle(), window.clone(), &launch.options.gpu.setup)
            .map_err(|error| WindowError::Unavailable(error.to_string()))?;

        let provider = GpuProvider::supplied(screen.gpu.clone());
        launch.options.gpu = provider.clone();
        launch.options.is_interactive = true;
        let waking = proxy.clone();
        let mut workspace = Workspace::new(launch, Arc::new(move || drop(waking.send_event(Signal::Wake))))?;
        workspace.host.has_graphics_card = !screen.gpu.is_software();
        if cfg!(not(target_os = "linux")) {
            workspace.host.blank_dialog = rfd::AsyncFileDialog::new().set_parent(&*window);
        }
        let context = egui::Context::default();
        let longest_side = screen.gpu.device.limits().max_texture_dimension_2d as usize;
        let mut input = egui_winit::State::new(
            context.clone(),
            ViewportId::ROOT,
            &*window,
            Some(window.scale_factor() as f32),
            window.theme(),
            Some(longest_side),
        );
        input.init_accesskit(event_loop, &window, proxy.clone());
        window.set_title(&workspace.title());
        // The size that the system grants arrives with the next frame.
        let _ = window.request_inner_size(within_monitor(event_loop, workspace.settings().window_size));
        window.set_visible(true);
        if workspace.settings().is_maximised {
            window.set_maximized(true);
        }
        let interface = Interface::new(workspace, &context);
        let now = Instant::now();
        let mut open_window = Self {
            interface,
            screen,
            input,
            viewport: ViewportInfo::default(),
            provider,
            window,
            last_frame: now,
            last_frame_cost: Duration::ZERO,
            next_frame: None,
            next_poll: None,
        };
        // Input that comes before the first frame still needs to know where the canvas is.
        open_window.draw()?;
        open_window.request_frame();
        Ok(open_window)
    }

    fn store_settings(&mut self) {
        let window = &self.window;
        let workspace = &mut self.interface.workspace;
        if window.fullscreen().is_none() && window.is_minimized() != Some(true) {
            let mut settings = workspace.settings().clone();
            settings.is_maximised = window.is_maximized();
            if !settings.is_maximised {
                settings.window_size = window.inner_size().to_logical::<u32>(window.scale_factor()).into();
            }
            workspace.perform(Command::SetSettings(Box::new(settings)));
        }
        workspace.store_settings();
    }

    /// Turns Shift+Delete back into a key. On Windows egui reads it as Cut, which is right only in a text field.
    fn keep_shift_delete(&mut self, event: &WindowEvent) {
        let is_delete =
            matches!(event, WindowEvent::KeyboardInput { event, .. } if event.logical_key == NamedKey::Delete);
        if is_delete
            && !self.input.egui_ctx().text_edit_focused()
            && let Some(cut @ egui::Event::Cut) = self.input.egui_input_mut().events.last_mut()
        {
            let key = egui::Key::Delete;
            let modifiers = egui::Modifiers::SHIFT;
            *cut = egui::Event::Key { key, physical_key: None, pressed: true, repeat: false, modifiers };
        }
    }

    fn request_frame(&mut self) {
        self.request_frame_at(Instant::now());
    }

    /// Asks for a frame, but lets drawing take only one part in `parts` of the time. A software adapter draws on the
    /// same cores that run the world.
    fn request_frame_within_share(&mut self, parts: u32) {
        self.request_frame_at(self.last_frame + (parts * self.last_frame_cost).min(Duration::from_secs(1)));
    }

    fn request_frame_at(&mut self, time: Instant) {
        let time = time.max(self.last_frame + SHORTEST_FRAME);
        self.next_frame = Some(self.next_frame.map_or(time, |sooner| sooner.min(time)));
    }

    fn replace_lost_device(&mut self) -> Result<(), WindowError> {
        let Err(cause) = self.screen.gpu.check() else { return Ok(()) };
        self.screen
            .replace_device(self.input.egui_ctx())
            .map_err(|error| WindowError::Failed(format!("the graphics device failed ({cause}), and then {error}")))?;
        self.provider.replace(self.screen.gpu.clone());
        self.interface.workspace.use_new_device();
        self.interface.workspace.notices.show(format!("the graphics device failed ({cause}), and was replaced"));
        self.request_frame();
        Ok(())
    }

    fn draw(&mut self) -> Result<(), WindowError> {
        let start = Instant::now();
        let context = self.input.egui_ctx().clone();
        let interval = start - std::mem::replace(&mut self.last_frame, start);
        self.next_frame = None;
        self.replace_lost_device()?;
        self.interface.workspace.poll(start);
        egui_winit::update_viewport_info(&mut self.viewport, &context, &self.window, false);
        self.input.egui_input_mut().viewports.insert(ViewportId::ROOT, self.viewport.clone());
        let mut output = context.run_ui(self.input.take_egui_input(&self.window), |ui| self.interface.show(ui));
        self.input.handle_platform_output(&self.window, std::mem::take(&mut output.platform_output));
        if let Some(viewport) = output.viewport_output.remove(&ViewportId::ROOT) {
            let mut actions = Vec::new();
            egui_winit::process_viewport_commands(
                &context,
                &mut self.viewport,
                viewport.commands,
                &self.window,
                &mut actions,
            );
            if actions.iter().any(|action| matches!(action, ActionRequested::Paste)) {
                self.interface.workspace.perform(Command::PasteText(self.input.clipboard_text().unwrap_or_default()));
            }
            if let Some(time) = start.checked_add(viewport.repaint_delay) {
                self.request_frame_at(time);
            }
        }
        let shapes = context.tessellate(output.shapes, output.pixels_per_point);
        if !self.screen.show(&shapes, &mut output.textures_delta, output.pixels_per_point) {
            self.request_frame_at(Instant::now() + Duration::from_millis(30));
        }
        self.last_frame_cost = start.elapsed();
        log::trace!(target: "frames", "drawn in {} µs, {} µs after the last", self.last_frame_cost.as_micros(), interval.as_micros());
        Ok(())
    }
}

impl App<'_> {
    /// Ends the program without the user's choice, and keeps their work for the next start.
    fn abandon(&mut self, event_loop: &ActiveEventLoop, outcome: Result<(), WindowError>) {
        if let Some(mut open_window) = self.open_window.take() {
            open_window.interface.workspace.finish_recovery_files();
        }
        self.outcome = outcome;
        event_loop.exit();
    }
}

impl ApplicationHandler<Signal> for App<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        match self.launch.take().map(|launch| OpenWindow::open(event_loop, launch, &self.proxy)) {
            Some(Ok(open_window)) => self.open_window = Some(open_window),
            Some(Err(error)) => self.abandon(event_loop, Err(error)),
            None => {}
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(open_window) = &mut self.open_window else { return };
        if event == WindowEvent::RedrawRequested {
            return open_window.draw().unwrap_or_else(|error| self.abandon(event_loop, Err(error)));
        }
        if event == WindowEvent::CloseRequested {
            open_window.interface.workspace.perform(Command::Quit);
        }
        if open_window.input.on_window_event(&open_window.window, &event).repaint
            || event == WindowEvent::CloseRequested
        {
            open_window.request_frame();
        }
        if cfg!(windows) {
            open_window.keep_shift_delete(&event);
        }
    }

    fn user_event(&mut self, _: &ActiveEventLoop, signal: Signal) {
        let Some(open_window) = &mut self.open_window else { return };
        if let Signal::Accessibility(event) = signal {
            match event.window_event {
                accesskit_winit::WindowEvent::InitialTreeRequested => open_window.input.egui_ctx().enable_accesskit(),
                accesskit_winit::WindowEvent::ActionRequested(request) => {
                    open_window.input.on_accesskit_action_request(request)
                }
                accesskit_winit::WindowEvent::AccessibilityDeactivated => {
                    open_window.input.egui_ctx().disable_accesskit()
                }
            }
        }
        let workspace = &open_window.interface.workspace;
        let is_unlimited = workspace.is_running() && workspace.tab().modes.speed == Speed::Unlimited;
        open_window.request_frame_within_share(if is_unlimited && open_window.screen.gpu.is_software() {
            3
        } else {
            0
        });
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if self.interruption.is_cancelled() && !event_loop.exiting() {
            return self.abandon(event_loop, Ok(()));
        }
        let (Some(open_window), now) = (&mut self.open_window, Instant::now()) else { return };
        // A hidden window may get no redraws, so the device and the editor are also attended to here.
        if let Err(error) = open_window.replace_lost_device() {
            return self.abandon(event_loop, Err(error));
        }
        if open_window.next_poll.is_some_and(|time| time <= now) {
            open_window.request_frame_within_share(10);
        }
        open_window.next_poll = open_window.interface.workspace.poll(now);
        if open_window.interface.workspace.host.must_quit {
            open_window.store_settings();
            return event_loop.exit();
        }
        if open_window.next_frame.take_if(|time| *time <= now).is_some() {
            open_window.window.request_redraw();
        }
        event_loop.set_control_flow(
            open_window
                .next_frame
                .into_iter()
                .chain(open_window.next_poll)
                .min()
                .map_or(ControlFlow::Wait, ControlFlow::WaitUntil),
        );
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The surface and the clipboard must be dropped before the connection to the display closes.
        if let Some(mut open_window) =
            self.open_window.take().filter(|open_window| !open_window.interface.workspace.host.must_quit)
        {
            open_window.interface.workspace.finish_recovery_files();
        }
    }
}
