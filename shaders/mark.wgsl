// Adds one to the count of the work that the device has completed.

struct Job {
    amount: u32,
}

@group(0) @binding(0) var<uniform> job: Job;
@group(0) @binding(1) var<storage, read_write> completed: atomic<u32>;

@compute @workgroup_size(1)
fn main() {
    atomicAdd(&completed, job.amount);
}
