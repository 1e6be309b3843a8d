//! Performance hints to the processor and the operating system. HashLife and huge grids spend most of their time
//! waiting for memory. `docs/performance.md` says what each hint gains.
#![allow(unsafe_code, reason = "no hint has a safe form")]

#[inline(always)]
fn fetch<const IS_URGENT: bool>(address: *const i8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: SSE is part of x86-64, and a prefetch reads nothing, so any address will do.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _MM_HINT_T1, _mm_prefetch};
        if IS_URGENT { _mm_prefetch::<_MM_HINT_T0>(address) } else { _mm_prefetch::<_MM_HINT_T1>(address) }
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: a prefetch reads nothing and never faults, so any address will do.
    unsafe {
        use std::arch::asm;
        if IS_URGENT {
            asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
        } else {
            asm!("prfm pldl2keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
        }
    }
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    let _ = address;
}

#[inline(always)]
pub(super) fn prefetch<T>(value: *const T) {
    fetch::<true>(value.cast());
}

/// Prefetches into the second-level cache only, for data that is not needed yet.
#[inline(always)]
pub(super) fn prefetch_far<T>(value: *const T) {
    fetch::<false>(value.cast());
}

pub(super) const HUGE_PAGE: usize = 2 << 20;

/// Asks the system to use huge pages for all of a vector's capacity. That saves a page table walk on nearly every
/// random access.
pub(super) fn use_huge_pages<T>(values: &mut Vec<T>) {
    let start = values.as_mut_ptr().cast::<u8>();
    let bytes = values.capacity() * size_of::<T>();
    let skipped = start.align_offset(HUGE_PAGE).min(bytes);
    let start = start.wrapping_add(skipped);
    let bytes = (bytes - skipped) / HUGE_PAGE * HUGE_PAGE;
    #[cfg(target_os = "linux")]
    if bytes > 0 {
        // SAFETY: the range lies within the vector's own allocation, and this advice changes no content.
        unsafe { libc::madvise(start.cast(), bytes, libc::MADV_HUGEPAGE) };
    }
    #[cfg(not(target_os = "linux"))]
    let _ = (start, bytes);
}

/// Lowers the calling thread's priority, so that the window's threads run first when every core is busy.
pub(crate) fn lower_priority() {
    // SAFETY: `nice` takes a number and touches no memory. On Linux it applies only to the calling thread.
    #[cfg(target_os = "linux")]
    unsafe {
        libc::nice(10)
    };
    // The thread keeps its class, because macOS prefers its slow cores for the lower ones.
    // SAFETY: the call takes two numbers and touches no memory.
    #[cfg(target_os = "macos")]
    unsafe {
        libc::pthread_set_qos_class_self_np(libc::qos_class_t::QOS_CLASS_DEFAULT, -10)
    };
    // SAFETY: the handle always stands for the calling thread, and neither call touches memory.
    #[cfg(windows)]
    unsafe {
        use windows_sys::Win32::System::Threading::{
            GetCurrentThread, SetThreadPriority, THREAD_PRIORITY_BELOW_NORMAL,
        };
        SetThreadPriority(GetCurrentThread(), THREAD_PRIORITY_BELOW_NORMAL)
    };
}
