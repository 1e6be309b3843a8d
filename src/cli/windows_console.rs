//! On Windows this is a console program, so that shells wait for it. Starting it by a double-click must still leave no
//! console window open.

use windows_sys::Win32::System::Console::{FreeConsole, GetConsoleProcessList};

/// Closes the console if it was opened for this process alone. From Windows 11 24H2 on, the manifest prevents that.
pub(super) fn close_if_unshared() {
    let mut processes = [0; 2];
    #[expect(unsafe_code, reason = "the standard library has no such calls")]
    // SAFETY: the array has room for the two IDs that are requested. Writing to a closed console fails harmlessly.
    unsafe {
        if GetConsoleProcessList(processes.as_mut_ptr(), 2) == 1 {
            FreeConsole();
        }
    }
}
