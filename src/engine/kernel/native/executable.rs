//! Puts machine code into memory that the processor may run. No thread can write and run that memory at the same time.
#![cfg_attr(target_arch = "aarch64", expect(unsafe_code, reason = "the instruction cache has no safe interface"))]

use std::io;

#[cfg(not(all(target_arch = "aarch64", target_os = "macos")))]
pub(super) struct Executable(memmap2::Mmap);

#[cfg(not(all(target_arch = "aarch64", target_os = "macos")))]
impl Executable {
    pub(super) fn new(code: &[u8]) -> io::Result<Self> {
        let mut memory = memmap2::MmapMut::map_anon(code.len())?;
        memory.copy_from_slice(code);
        let memory = memory.make_exec()?;
        #[cfg(target_arch = "aarch64")]
        update_instruction_cache(&memory)?;
        Ok(Self(memory))
    }

    pub(super) fn as_ptr(&self) -> *const u8 {
        self.0.as_ptr()
    }
}

/// On ARM, the instruction cache does not see what has been written as data.
#[cfg(all(target_arch = "aarch64", not(target_os = "macos")))]
fn update_instruction_cache(code: &[u8]) -> io::Result<()> {
    use std::arch::asm;
    if !cfg!(target_os = "linux") {
        return Err(io::ErrorKind::Unsupported.into());
    }
    // SAFETY: Linux allows these instructions on readable memory, and they change none of its content.
    unsafe {
        for instruction in code.chunks(4) {
            asm!("dc cvau, {}", in(reg) instruction.as_ptr(), options(nostack, preserves_flags));
        }
        asm!("dsb ish", options(nostack, preserves_flags));
        for instruction in code.chunks(4) {
            asm!("ic ivau, {}", in(reg) instruction.as_ptr(), options(nostack, preserves_flags));
        }
        asm!("dsb ish", "isb", options(nostack, preserves_flags));
    }
    Ok(())
}

/// Apple's processors need memory that is mapped with `MAP_JIT`, which each thread can either write or run. Under the
/// hardened runtime, the mapping fails unless the program is entitled to it.
#[cfg(all(target_arch = "aarch64", target_os = "macos"))]
pub(super) struct Executable {
    address: usize,
    bytes: usize,
}

#[cfg(all(target_arch = "aarch64", target_os = "macos"))]
impl Executable {
    pub(super) fn new(code: &[u8]) -> io::Result<Self> {
        unsafe extern "C" {
            fn sys_icache_invalidate(start: *mut libc::c_void, bytes: usize);
        }
        let bytes = code.len();
        let protection = libc::PROT_READ | libc::PROT_WRITE | libc::PROT_EXEC;
        let flags = libc::MAP_PRIVATE | libc::MAP_ANON | libc::MAP_JIT;
        // SAFETY: The mapping is new, and has room for the code. This thread runs no generated code while it writes.
        unsafe {
            let start = libc::mmap(std::ptr::null_mut(), bytes, protection, flags, -1, 0);
            if start == libc::MAP_FAILED {
                return Err(io::Error::last_os_error());
            }
            libc::pthread_jit_write_protect_np(0);
            std::ptr::copy_nonoverlapping(code.as_ptr(), start.cast(), bytes);
            libc::pthread_jit_write_protect_np(1);
            sys_icache_invalidate(start, bytes);
            Ok(Self { address: start.expose_provenance(), bytes })
        }
    }

    pub(super) fn as_ptr(&self) -> *const u8 {
        std::ptr::with_exposed_provenance(self.address)
    }
}

#[cfg(all(target_arch = "aarch64", target_os = "macos"))]
impl Drop for Executable {
    fn drop(&mut self) {
        // SAFETY: This is the mapping that `new` made, and nothing borrows it any more.
        unsafe { libc::munmap(self.as_ptr().cast_mut().cast(), self.bytes) };
    }
}
