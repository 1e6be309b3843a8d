//! Draws a raster with half-block characters, two texels to a character.

use super::palette::{Colour, Palette};
use super::shading::Shading;
use crate::pattern::raster::Raster;
use crate::topology::Topology;
use crossterm::style::{Color, Print, ResetColor, SetBackgroundColor, SetForegroundColor};
use crossterm::{cursor::MoveTo, queue};
use std::io::{self, Write};

/// Converts a colour. Without `true_colour`, it returns the nearest of the 216 colours that nearly every terminal has.
fn terminal_colour([r, g, b]: Colour, true_colour: bool) -> Color {
    let level = |value: u8| if value < 48 { 0 } else { (value.max(75) - 35) / 40 };
    if true_colour { Color::Rgb { r, g, b } } else { Color::AnsiValue(16 + 36 * level(r) + 6 * level(g) + level(b)) }
}

/// Draws empty cells as spaces and live ones as blocks, so that the picture can also be read without colour.
pub(crate) fn draw(
    out: &mut impl Write,
    raster: &Raster,
    afterglow: &[u8],
    palette: &Palette,
    true_colour: bool,
) -> io::Result<()> {
    let mut shading = Shading::plain(raster, palette, Topology::PLANE);
    shading.afterglow = afterglow;
    for row in 0..raster.view.height as usize / 2 {
        queue!(out, MoveTo(0, row as u16))?;
        let mut foreground = None;
        let mut background = None;
        for x in 0..raster.view.width as usize {
            let [top, bottom] = [2 * row, 2 * row + 1].map(|y| (shading.value(x, y) != 0, shading.colour(x, y)));
            let (glyph, front, back) = match (top.0, bottom.0) {
                (false, false) if top == bottom => (' ', None, top.1),
                (true, true) if top == bottom => ('█', Some(top.1), palette.background()),
                (false, true) => ('▄', Some(bottom.1), top.1),
                _ => ('▀', Some(top.1), bottom.1),
            };
            if let Some(front) = front.filter(|&front| foreground.replace(front) != Some(front)) {
                queue!(out, SetForegroundColor(terminal_colour(front, true_colour)))?;
            }
            if background.replace(back) != Some(back) {
                queue!(out, SetBackgroundColor(terminal_colour(back, true_colour)))?;
            }
            queue!(out, Print(glyph))?;
        }
    }
    queue!(out, ResetColor)
}
