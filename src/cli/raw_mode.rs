//! Switches the terminal to raw mode for `--watch`, and restores it however the program ends.

use crossterm::terminal::{self, EnableLineWrap, LeaveAlternateScreen};
use crossterm::{cursor, execute, style};
use std::io;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

static IS_ENABLED: AtomicBool = AtomicBool::new(false);

pub(super) fn enable() -> io::Result<()> {
    // A panic's message would otherwise vanish with the alternate screen.
    let report_panic = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        restore_terminal();
        report_panic(panic);
    }));
    terminal::enable_raw_mode()?;
    IS_ENABLED.store(true, SeqCst);
    Ok(())
}

/// Leaves raw mode and the alternate screen. It does nothing unless [`enable`] has been called.
pub(super) fn restore_terminal() {
    if IS_ENABLED.swap(false, SeqCst) {
        execute!(io::stdout(), style::ResetColor, EnableLineWrap, cursor::Show, LeaveAlternateScreen).ok();
        terminal::disable_raw_mode().ok();
    }
}
