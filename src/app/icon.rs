//! The window's icon.

use winit::window::Icon;

pub(super) fn window_icon() -> Option<Icon> {
    let mut reader =
        png::Decoder::new(std::io::Cursor::new(include_bytes!("../../assets/lifeloom.png"))).read_info().ok()?;
    let mut rgba = vec![0; reader.output_buffer_size()?];
    let image = reader.next_frame(&mut rgba).ok()?;
    Icon::from_rgba(rgba, image.width, image.height).ok()
}

#[cfg(test)]
#[test]
fn the_icon_decodes() {
    assert!(window_icon().is_some());
}
