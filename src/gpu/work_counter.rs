//! Notices work that has failed without an error, as it can on Metal.
//!
//! Each compute pass begins and ends with a *mark*, which is a dispatch that adds one to a count on the device. Every
//! readback copies that count after its data. If the count differs from the number of marks that were submitted, the
//! device counts as lost.

use super::{Binding, Gpu, GpuError, Shader, Task, lock};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

pub(super) struct WorkCounter {
    pub completed: wgpu::Buffer,
    /// The marks that have been submitted. It changes only together with a submission, under the same lock.
    submitted: AtomicU32,
    mark: Task,
}

pub(crate) fn mark_shader() -> Shader {
    Shader { workgroup_size: 1, ..Shader::new(&[include_str!("../../shaders/mark.wgsl")]) }
}

impl WorkCounter {
    /// The marks that [`Self::record_pass`] adds to a pass.
    pub(super) const MARKS_PER_PASS: u32 = 2;

    fn new(gpu: &Gpu) -> Result<Self, GpuError> {
        let completed = gpu.storage(1)?;
        let mark = gpu.task(&mark_shader(), &[("amount", 1)], &[Binding::Buffer(&completed)], 1, 0)?;
        let counter = Self { completed, submitted: Self::MARKS_PER_PASS.into(), mark };
        // A driver that runs no compute shader at all may still draw a window, so its device must not count as lost.
        let mut encoder = gpu.encoder();
        counter.record_pass(&mut encoder, &[], None);
        gpu.submit([encoder.finish()])?;
        if gpu.download_buffer::<u32>(&counter.completed)?[0] != Self::MARKS_PER_PASS {
            return Err(gpu.computes_wrongly());
        }
        Ok(counter)
    }

    pub(super) fn record_pass(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        tasks: &[Task],
        timestamp_writes: Option<wgpu::ComputePassTimestampWrites>,
    ) {
        let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
        self.mark.record(&mut pass);
        for task in tasks {
            task.record(&mut pass);
        }
        self.mark.record(&mut pass);
    }

    /// Counts marks that are being submitted, and returns what the device's count will be after them.
    pub(super) fn add_submitted(&self, marks: u32) -> u32 {
        self.submitted.fetch_add(marks, Relaxed).wrapping_add(marks)
    }
}

impl Gpu {
    /// Returns the device's counter, which the first call creates.
    pub(super) fn work_counter(&self) -> Result<&WorkCounter, GpuError> {
        let _creating = lock(&self.creating_work_counter);
        if let Some(counter) = self.work_counter.get() {
            return Ok(counter);
        }
        let counter = WorkCounter::new(self)?;
        Ok(self.work_counter.get_or_init(|| counter))
    }

    /// Acts as if a compute pass had been submitted and had done nothing.
    #[cfg(test)]
    pub(crate) fn skip_work(&self) {
        self.work_counter().unwrap().add_submitted(WorkCounter::MARKS_PER_PASS);
    }
}
