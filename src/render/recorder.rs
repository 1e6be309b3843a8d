//! Records the scenes that the window shows as a GIF that plays at the speed at which they were watched.
//!
//! One thread draws the scenes again and reads their pixels, and a second one encodes those. If either falls behind,
//! frames are left out and the earlier ones are shown for longer. So the window never waits.

use super::canvas::OffscreenCanvas;
use super::scene::{Role, Scene};
use crate::gpu::{Gpu, GpuError};
use crate::sync::thread_with_large_stack;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

pub(crate) const MAX_RECORDING_TIME: Duration = Duration::from_secs(60);
/// A canvas with a longer side than this is recorded at a half or a third of its size.
const LONGEST_SIDE: f64 = 1280.0;
const SHORTEST_FRAME: Duration = Duration::from_millis(45);
/// The most memory for frames that wait for the encoder.
const MAX_QUEUED_BYTES: u32 = 256 << 20;

#[derive(Debug, thiserror::Error)]
pub(crate) enum RecordingError {
    #[error(transparent)]
    Gpu(#[from] GpuError),
    #[error(transparent)]
    Encoding(#[from] gif::EncodingError),
    #[error("cannot start a thread: {0}")]
    Thread(#[from] std::io::Error),
    #[error("an internal error stopped the recording")]
    Panicked,
}

/// Something that was on the screen from `time` on, counted from the start of the recording.
struct Timed<T> {
    time: Duration,
    /// `None` marks the end of the recording.
    content: Option<T>,
}

pub(crate) struct Recorder {
    /// The size of the GIF, and the pixels of the canvas across one of its pixels.
    size: [u32; 2],
    reduction: f32,
    scenes: SyncSender<Timed<Scene>>,
    drawing: JoinHandle<Result<(), RecordingError>>,
    encoding: JoinHandle<Result<Vec<u8>, RecordingError>>,
}

impl Recorder {
    pub(crate) fn start(gpu: Arc<Gpu>, canvas_size: [f64; 2]) -> Result<Self, RecordingError> {
        let reduction = (canvas_size[0].max(canvas_size[1]) / LONGEST_SIDE).ceil().max(1.0);
        let size = canvas_size.map(|pixels| ((pixels / reduction) as u32).max(1));
        let canvas = OffscreenCanvas::new(gpu, size)?;
        let (scenes, scene_queue) = mpsc::sync_channel(2);
        let most_frames = (MAX_QUEUED_BYTES / (4 * size[0] * size[1])).min(1000);
        let (frames, frame_queue) = mpsc::sync_channel(most_frames as usize);
        let drawing = thread_with_large_stack("recorder").spawn(move || draw(canvas, &scene_queue, &frames))?;
        let encoding = thread::Builder::new().spawn(move || encode(size, &frame_queue))?;
        Ok(Self { size, reduction: reduction as f32, scenes, drawing, encoding })
    }

    /// Adds a scene whose canvas has its middle at `middle`, in pixels of the window.
    pub(crate) fn add(&self, scene: &Scene, middle: [f32; 2], time: Duration) {
        let corner = [0, 1].map(|axis| (middle[axis] - self.reduction * self.size[axis] as f32 / 2.0).floor());
        let mut scene = scene.clone();
        for layer in &mut scene.layers {
            let placement = &mut layer.placement;
            for axis in 0..2 {
                placement.origin[axis] += corner[0] * placement.across[axis] + corner[1] * placement.down[axis];
                placement.across[axis] *= self.reduction;
                placement.down[axis] *= self.reduction;
            }
            placement.pixels = match layer.role {
                Role::World => [0, 0, self.size[0], self.size[1]],
                _ => [0, 1, 2, 3]
                    .map(|edge| ((placement.pixels[edge] as f32 - corner[edge % 2]) / self.reduction) as u32),
            };
        }
        // A full queue leaves the scene out, and `finish` reports a thread that has failed.
        self.scenes.try_send(Timed { time, content: Some(scene) }).ok();
    }

    /// Waits for the frames that are still queued, and returns the bytes of the GIF.
    pub(crate) fn finish(self, length: Duration) -> Result<Vec<u8>, RecordingError> {
        self.scenes.send(Timed { time: length, content: None }).ok();
        self.drawing.join().map_err(|_| RecordingError::Panicked)??;
        self.encoding.join().map_err(|_| RecordingError::Panicked)?
    }
}

fn draw(
    mut canvas: OffscreenCanvas,
    scenes: &Receiver<Timed<Scene>>,
    frames: &SyncSender<Timed<Vec<u8>>>,
) -> Result<(), RecordingError> {
    let mut next_frame = Duration::ZERO;
    // Whether the canvas has a scene that came too soon to be a frame.
    let mut has_waiting_scene = false;
    for Timed { time, content } in scenes {
        // A scene that stayed on the screen must not be skipped, however soon it came.
        if has_waiting_scene && (content.is_none() || time >= next_frame + SHORTEST_FRAME) {
            frames.send(Timed { time: next_frame, content: Some(canvas.pixels()?) }).ok();
        }
        let Some(scene) = content else {
            frames.send(Timed { time, content: None }).ok();
            break;
        };
        canvas.observe(&scene)?;
        has_waiting_scene = time < next_frame;
        if !has_waiting_scene {
            frames.send(Timed { time, content: Some(canvas.pixels()?) }).ok();
            next_frame = time + SHORTEST_FRAME;
        }
    }
    Ok(())
}

fn encode(size: [u32; 2], frames: &Receiver<Timed<Vec<u8>>>) -> Result<Vec<u8>, RecordingError> {
    /// The quantiser's fastest setting.
    const QUANTISER_SPEED: i32 = 30;
    let [width, height] = size.map(|pixels| pixels as u16);
    let mut encoder = gif::Encoder::new(Vec::new(), width, height, &[])?;
    encoder.set_repeat(gif::Repeat::Infinite)?;
    let hundredths = |time: Duration| time.as_millis() / 10;
    // A frame is written when the next one tells how long it lasts.
    let mut shown: Option<(Duration, Vec<u8>)> = None;
    for Timed { time, content } in frames {
        if content.is_some() && shown.as_ref().map(|(_, pixels)| pixels) == content.as_ref() {
            continue;
        }
        if let Some((since, mut pixels)) = std::mem::replace(&mut shown, content.map(|pixels| (time, pixels))) {
            let mut frame = gif::Frame::from_rgba_speed(width, height, &mut pixels, QUANTISER_SPEED);
            // Browsers slow down anything shorter than two hundredths of a second.
            frame.delay = hundredths(time).saturating_sub(hundredths(since)).clamp(2, u16::MAX.into()) as u16;
            encoder.write_frame(&frame)?;
        }
    }
    Ok(encoder.into_inner()?)
}
