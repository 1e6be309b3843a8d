//! The window's surface and graphics device, and how each is replaced when it fails.

use super::vsync::Vsync;
use crate::gpu::{self, DRIVER_ADVICE, Gpu, GpuError, Setup, adapters};
use crate::render::canvas::CanvasRenderer;
use egui::epaint::{ClippedPrimitive, ImageDelta, textures::TexturesDelta};
use egui_wgpu::{Renderer, RendererOptions, ScreenDescriptor};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Instant;
use wgpu::CurrentSurfaceTexture;
use winit::event_loop::OwnedDisplayHandle;
use winit::window::Window;

/// A device that fails this often without one frame shown in between will not recover.
const MAX_FAILURES: u32 = 5;

pub(super) struct Screen {
    pub gpu: Arc<Gpu>,
    instance: wgpu::Instance,
    window: Arc<Window>,
    vsync: Vsync,
    /// The surface's texture, while a frame is being drawn.
    acquired: Option<wgpu::Texture>,
    /// This is `None` once the surface has been lost.
    surface: Option<wgpu::Surface<'static>>,
    configuration: wgpu::SurfaceConfiguration,
    pub is_configured: bool,
    renderer: Renderer,
    pub failures: u32,
    #[cfg(test)]
    pub loses_device_in_frame: bool,
}

/// What to do after asking the surface for a frame.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum SurfaceAction {
    None,
    /// The window will ask for a frame when it shows again.
    Wait,
    Retry,
    Reconfigure,
    Rebuild,
}

pub(super) fn diagnose(answer: CurrentSurfaceTexture) -> (Option<wgpu::SurfaceTexture>, SurfaceAction) {
    match answer {
        CurrentSurfaceTexture::Success(frame) => (Some(frame), SurfaceAction::None),
        CurrentSurfaceTexture::Suboptimal(frame) => (Some(frame), SurfaceAction::Reconfigure),
        CurrentSurfaceTexture::Occluded => (None, SurfaceAction::Wait),
        CurrentSurfaceTexture::Timeout => (None, SurfaceAction::Retry),
        CurrentSurfaceTexture::Outdated => (None, SurfaceAction::Reconfigure),
        CurrentSurfaceTexture::Lost | CurrentSurfaceTexture::Validation => (None, SurfaceAction::Rebuild),
    }
}

impl Screen {
    pub(super) fn open(display: OwnedDisplayHandle, window: Arc<Window>, setup: &Setup) -> Result<Self, GpuError> {
        let descriptor = wgpu::InstanceDescriptor::new_with_display_handle_from_env(Box::new(display));
        Self::on(adapters::instance(descriptor), window, setup)
    }

    fn on(instance: wgpu::Instance, window: Arc<Window>, setup: &Setup) -> Result<Self, GpuError> {
        let missing = || GpuError::Missing(format!("no graphics adapter can draw this window; {DRIVER_ADVICE}"));
        let surface = instance.create_surface(window.clone()).map_err(|_| missing())?;
        let (gpu, configuration) = adapters::open_best(&instance, Some(&surface), setup, |adapter| {
            let mut configuration = surface.get_default_config(adapter, 1, 1).ok_or_else(missing)?;
            configuration.format = egui_wgpu::preferred_framebuffer_format(&surface.get_capabilities(adapter).formats)
                .map_err(|_| missing())?;
            configuration.present_mode = wgpu::PresentMode::AutoVsync;
            Ok((Gpu::open(adapter, setup)?, configuration))
        })?;
        let mut renderer = Renderer::new(
            &gpu.device,
            configuration.format,
            RendererOptions { dithering: false, ..Default::default() },
        );
        // Two tabs can be shown side by side, and each needs a renderer.
        let canvas = || CanvasRenderer::new(gpu.clone(), configuration.format);
        renderer.callback_resources.insert([canvas()?, canvas()?]);
        Ok(Self {
            gpu,
            instance,
            window,
            vsync: Vsync::default(),
            acquired: None,
            surface: Some(surface),
            configuration,
            is_configured: false,
            renderer,
            failures: 0,
            #[cfg(test)]
            loses_device_in_frame: false,
        })
    }

    pub(super) fn replace_device(&mut self, context: &egui::Context) -> Result<(), GpuError> {
        if self.failures >= MAX_FAILURES {
            return Err(GpuError::Missing(format!("it kept failing; {DRIVER_ADVICE}")));
        }
        // A window can have only one surface.
        self.surface = None;
        *self = Self {
            failures: self.failures + 1,
            ..Self::on(self.instance.clone(), self.window.clone(), &self.gpu.setup)?
        };
        // egui sends only what changes in its font atlas, and the new device has none of it.
        let atlas = ImageDelta::full(context.fonts(|fonts| fonts.image()), egui::TextureOptions::LINEAR);
        self.renderer.update_texture(&self.gpu.device, &self.gpu.queue, egui::TextureId::default(), &atlas);
        Ok(())
    }

    /// Draws a frame, and returns whether that worked. If it did not, another frame is needed soon.
    pub(super) fn show(
        &mut self,
        shapes: &[ClippedPrimitive],
        textures: &mut TexturesDelta,
        pixels_per_point: f32,
    ) -> bool {
        // wgpu panics in some calls once the device is gone.
        let action = catch_unwind(AssertUnwindSafe(|| self.present(shapes, textures, pixels_per_point)))
            .unwrap_or_else(|_| {
                self.gpu.give_up("it stopped answering");
                SurfaceAction::Retry
            });
        // A lost device never releases the frame, and wgpu panics if the surface is dropped before its frame.
        self.acquired.take().inspect(|texture| texture.destroy());
        textures.clear();
        self.apply(&action);
        matches!(action, SurfaceAction::None | SurfaceAction::Wait) && self.gpu.check().is_ok()
    }

    pub(super) fn apply(&mut self, action: &SurfaceAction) {
        self.is_configured &= !matches!(action, SurfaceAction::Reconfigure | SurfaceAction::Rebuild);
        self.surface.take_if(|_| *action == SurfaceAction::Rebuild);
    }

    fn present(
        &mut self,
        shapes: &[ClippedPrimitive],
        textures: &mut TexturesDelta,
        pixels_per_point: f32,
    ) -> SurfaceAction {
        let gpu = self.gpu.clone();
        for (id, deltas) in textures.set.drain() {
            let _uploading = gpu.hold_memory();
            for delta in &deltas {
                self.renderer.update_texture(&gpu.device, &gpu.queue, id, delta);
            }
        }
        let (frame, action) = self.acquire();
        if let Some(frame) = frame {
            self.acquired = Some(frame.texture.clone());
            #[cfg(test)]
            if std::mem::take(&mut self.loses_device_in_frame) {
                gpu.device.destroy();
            }
            let descriptor = ScreenDescriptor {
                size_in_pixels: [self.configuration.width, self.configuration.height],
                pixels_per_point,
            };
            let submission_lock = gpu.submission_lock();
            let mut encoder = gpu.encoder();
            let uploading = gpu.hold_memory();
            let prepared = self.renderer.update_buffers(&gpu.device, &gpu.queue, &mut encoder, shapes, &descriptor);
            drop(uploading);
            self.renderer.render(&mut gpu::clearing_pass(&mut encoder, &frame.texture), shapes, &descriptor);
            let drawing = gpu.submit(prepared.into_iter().chain([encoder.finish()]));
            // Presenting holds a lock that an engine needs in order to submit work. So while an engine is running, this
            // waits for the drawing and for the display's refresh before it presents, instead of inside that lock.
            let is_shared = drawing.as_ref().is_ok_and(|drawing| gpu.is_computing() && gpu.wait(drawing).is_ok());
            drop(submission_lock);
            if drawing.is_ok() {
                self.hand_over(frame, is_shared);
                self.failures = 0;
            }
        }
        for id in &textures.free {
            self.renderer.free_texture(id);
        }
        action
    }

    fn hand_over(&mut self, frame: wgpu::SurfaceTexture, is_shared: bool) {
        if is_shared {
            let refresh_rate = || self.window.current_monitor()?.refresh_rate_millihertz();
            std::thread::sleep(self.vsync.delay(Instant::now(), refresh_rate));
        }
        self.window.pre_present_notify();
        let _submission_lock = self.gpu.submission_lock();
        let start = Instant::now();
        self.gpu.queue.present(frame);
        if is_shared {
            self.vsync.note_present(start, Instant::now());
        }
    }

    fn acquire(&mut self) -> (Option<wgpu::SurfaceTexture>, SurfaceAction) {
        let longest = self.gpu.device.limits().max_texture_dimension_2d;
        let size = (self.window.inner_size().width.min(longest), self.window.inner_size().height.min(longest));
        if size.0 == 0 || size.1 == 0 {
            return (None, SurfaceAction::Wait);
        }
        self.surface = self.surface.take().or_else(|| self.instance.create_surface(self.window.clone()).ok());
        let Some(surface) = &self.surface else { return (None, SurfaceAction::Rebuild) };
        if !self.is_configured || size != (self.configuration.width, self.configuration.height) {
            (self.configuration.width, self.configuration.height) = size;
            let _exclusive = self.gpu.exclusive();
            surface.configure(&self.gpu.device, &self.configuration);
            self.is_configured = true;
        }
        diagnose(surface.get_current_texture())
    }
}
