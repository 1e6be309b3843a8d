//! Sends tasks to the device in short submissions, and times them.

use super::work_counter::WorkCounter;
use super::{Gpu, GpuError, Submission, Task, lock};
use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Instant;

/// Drawing shares the queue with compute, and Windows resets a driver that is busy for seconds. So
/// tasks go out in submissions of about 4 ms, with at most two in flight.
pub(crate) struct Batch {
    gpu: Arc<Gpu>,
    /// The work that fits in one submission, in the units of [`Task::work`].
    pub budget: u64,
    /// How long one submission should take.
    seconds: f64,
    pending: Vec<Task>,
    pending_work: u64,
    in_flight: VecDeque<Submission>,
}

impl Batch {
    const SECONDS: f64 = 0.004;
    const MAX_TASKS: u64 = 128;

    pub(crate) fn new(gpu: Arc<Gpu>, is_interactive: bool) -> Self {
        // These rates, in cell updates per second, apply until the adapter has been measured.
        let assumed_rate = match gpu.info.device_type {
            wgpu::DeviceType::Cpu => 4e10,
            wgpu::DeviceType::DiscreteGpu => 2e12,
            _ => 3e11,
        };
        // On a software adapter, drawing one frame waits for the queue several times.
        let seconds = if is_interactive && gpu.is_software() { Self::SECONDS / 3.0 } else { Self::SECONDS };
        let budget = (assumed_rate * seconds) as u64;
        Self { gpu, budget, seconds, pending: Vec::new(), pending_work: 0, in_flight: VecDeque::new() }
    }

    /// Sets the budget from the work that the adapter was measured to do in a second.
    pub(crate) fn set_rate(&mut self, rate: f64) {
        self.budget = (rate.clamp(1e9, 1e15) * self.seconds) as u64;
    }

    /// Adds a task, and submits the pending tasks if they fill a submission. Returns whether it submitted them.
    pub(crate) fn push(&mut self, task: Task) -> Result<bool, GpuError> {
        // A fixed cost for each task limits the number of tiny tasks in a submission.
        let overhead = self.budget / Self::MAX_TASKS;
        self.pending_work += task.work + overhead;
        self.pending.push(task);
        let is_full = self.pending_work >= self.budget * 3 / 4;
        if is_full {
            self.flush()?;
        }
        Ok(is_full)
    }

    pub(crate) fn flush(&mut self) -> Result<(), GpuError> {
        if self.pending.is_empty() { Ok(()) } else { self.flush_and(|_| {}) }
    }

    /// Submits the pending tasks, followed by whatever `record` adds.
    pub(crate) fn flush_and(&mut self, record: impl FnOnce(&mut wgpu::CommandEncoder)) -> Result<(), GpuError> {
        self.submit_pending(None, record)
    }

    fn submit_pending(
        &mut self,
        timestamp_writes: Option<wgpu::ComputePassTimestampWrites>,
        record: impl FnOnce(&mut wgpu::CommandEncoder),
    ) -> Result<(), GpuError> {
        let mut encoder = self.gpu.encoder();
        // A software adapter leaves no work out, and each mark would make it wake its threads.
        let marks = if self.gpu.is_software() {
            let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
            for task in &self.pending {
                task.record(&mut pass);
            }
            0
        } else {
            self.gpu.work_counter()?.record_pass(&mut encoder, &self.pending, timestamp_writes);
            WorkCounter::MARKS_PER_PASS
        };
        record(&mut encoder);
        self.pending.clear();
        self.pending_work = 0;
        self.wait_until_in_flight(1)?;
        // This waits if the window is about to draw.
        drop(self.gpu.submission_lock());
        self.in_flight.push_back(self.gpu.submit_marked([encoder.finish()], marks)?);
        *lock(&self.gpu.last_computed) = Some(Instant::now());
        Ok(())
    }

    pub(crate) fn finish(&mut self) -> Result<(), GpuError> {
        self.flush()?;
        self.wait_until_in_flight(0)
    }

    fn wait_until_in_flight(&mut self, in_flight: usize) -> Result<(), GpuError> {
        while self.in_flight.len() > in_flight
            && let Some(oldest) = self.in_flight.pop_front()
        {
            self.gpu.wait(&oldest)?;
        }
        self.gpu.check()
    }

    /// Runs tasks as one submission, and returns the seconds that they took. It uses the device's clock if there is
    /// one, because that leaves out the time for which the queue was busy with the window's drawing.
    pub(crate) fn time(&mut self, tasks: &[Task]) -> Result<f64, GpuError> {
        self.finish()?;
        let gpu = self.gpu.clone();
        let clock = gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY).then(|| {
            let ty = wgpu::QueryType::Timestamp;
            gpu.device.create_query_set(&wgpu::QuerySetDescriptor { label: None, ty, count: 2 })
        });
        let readings = gpu.buffer(16, wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC)?;
        let start = Instant::now();
        let timestamp_writes = clock.as_ref().map(|query_set| wgpu::ComputePassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: Some(0),
            end_of_pass_write_index: Some(1),
        });
        self.pending.extend_from_slice(tasks);
        self.submit_pending(timestamp_writes, |_| {})?;
        self.finish()?;
        let waited = start.elapsed().as_secs_f64();
        let Some(clock) = clock else { return Ok(waited) };
        // Some drivers have the last timestamp ready only after its submission has ended.
        self.flush_and(|encoder| encoder.resolve_query_set(&clock, 0..2, &readings, 0))?;
        let ticks: Vec<u64> = gpu.download_buffer(&readings)?;
        let seconds = ticks[1].wrapping_sub(ticks[0]) as f64 * f64::from(gpu.queue.get_timestamp_period()) * 1e-9;
        // The device's clock is ignored if it stands still, or runs faster than the system's.
        Ok(if seconds > 1e-6 && seconds <= waited { seconds } else { waited })
    }
}
