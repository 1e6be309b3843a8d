//! The program is a console one, so that shells wait for its commands. A double-click must still show no console.

use windows_sys::Win32::System::Console::{FreeConsole, GetConsoleProcessList};

/// From Windows 11 24H2 on, the manifest keeps one from being made at all.
pub(super) fn close_if_unshared() {
    let mut processes = [0; 2];
    #[expect(unsafe_code, reason = "the standard library has no such calls")]
    // SAFETY: the list has room for as many as are asked for. Writing to a console that has gone fails harmlessly.
    unsafe {
        if GetConsoleProcessList(processes.as_mut_ptr(), 2) == 1 {
            FreeConsole();
        }
    }
}
