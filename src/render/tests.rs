use super::afterglow::Afterglow;
use super::export::{CellSize, Export, ExportError};
use super::palette::{Palette, contrast};
use super::theme::Theme;
use crate::format::Document;
use crate::pattern::raster::{Raster, View};
use crate::testing::{GLIDER, pattern, rule};
use crate::{BigInt, Options, Pattern, Point, Progress, Rect, Simulation, Soup};
use clap::ValueEnum;
use num_integer::Integer;
use std::path::Path;
use std::sync::Arc;

fn export(path: &Path, theme: Theme, cell_size: &str) -> Export {
    let cell_size = Some(cell_size.parse().unwrap());
    Export {
        path: path.into(),
        theme,
        cell_size,
        region: None,
        frames: 5,
        every: 4.into(),
        rate: 20,
        lead_in: 0,
        afterglow: Afterglow::default(),
        extras: Default::default(),
        drift: (0, 0),
    }
}

fn write(export: Export, cells: Pattern) -> Result<(u32, u32), ExportError> {
    export.write(
        &mut Simulation::new(&Document::new(cells, rule("Life")), &Options::default()).unwrap(),
        &Progress::default(),
    )
}

fn png_pixels(path: &Path) -> Vec<u8> {
    let mut reader = png::Decoder::new(std::io::Cursor::new(std::fs::read(path).unwrap())).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut pixels).unwrap();
    pixels
}

#[test]
fn exact_colours_follow_the_formula_at_any_coordinates() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.png");
    let far = BigInt::from(10).pow(40);
    for corner in [Point::new(-20, -9), Point::new(1_i64 << 40, -77_777), Point::new(-&far, &far + 3)] {
        let cells = Pattern::solid(&Rect::sized(corner.clone(), 40, 30));
        assert_eq!(write(export(&path, Theme::CoordinateExact, "1"), cells).unwrap(), (40, 30));
        for (index, pixel) in (0..).zip(png_pixels(&path).chunks(3)) {
            let cell = corner.offset(index % 40, index / 40);
            let formula = [1_234_567_u32, 7_654_321, 9_876_543]
                .map(|factor| u8::try_from((&cell.x * &cell.y * factor).mod_floor(&255.into())).unwrap());
            assert_eq!(pixel, formula, "{cell:?}");
        }
    }
}

#[test]
fn live_cells_and_lone_gliders_stand_out_in_every_theme() {
    for &theme in Theme::value_variants() {
        let palette = Palette::new(theme, rule("Life").look());
        let live = if theme == Theme::CoordinateExact { &[][..] } else { &palette.live };
        assert!(
            live.iter().chain(&palette.far).all(|&colour| contrast(colour, palette.background()) > 4.0),
            "{theme:?}"
        );
    }
}

#[test]
fn states_have_distinct_colours() {
    for (&theme, family) in Theme::value_variants().iter().flat_map(|theme| {
        [
            (theme, rule("LifeHistory")),
            (theme, rule("/2/24")),
            (theme, rule("LifeSuper")),
            (theme, rule("Langtons-Loops")),
        ]
    }) {
        let states = Palette::new(theme, family.look()).states;
        let distinct: std::collections::HashSet<_> = states.iter().take(family.states().into()).collect();
        assert_eq!(distinct.len(), usize::from(family.states()), "{theme:?}");
    }
}

#[test]
fn a_gif_loops_and_covers_every_frame() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.GIF");
    assert_eq!(write(export(&path, Theme::Trails, "8"), pattern(GLIDER)).unwrap(), (56, 56));
    let decoder = gif::Decoder::new(std::fs::File::open(&path).unwrap()).unwrap();
    assert_eq!(decoder.repeat(), gif::Repeat::Infinite);
    assert_eq!(decoder.into_iter().map(Result::unwrap).count(), 5);
}

#[test]
fn a_refused_image_names_a_size_that_works() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.png");
    let cells = pattern(GLIDER)
        .translated(&Point::new(-77, 5))
        .overlaid(&pattern(GLIDER).translated(&Point::new(1_i64 << 50, 0)));
    let Err(ExportError::TooLarge { fitting, .. }) = write(export(&path, Theme::Contrast, "3"), cells.clone()) else {
        panic!("not refused")
    };
    assert!(!path.exists());
    assert_eq!(write(export(&path, Theme::Contrast, &fitting.to_string()), cells).unwrap(), (32_769, 1));
    let marked: Vec<usize> =
        png_pixels(&path).chunks(3).enumerate().filter(|(_, pixel)| pixel[0] < 255).map(|(x, _)| x).collect();
    assert_eq!(marked, [0, 32_768]);
    assert!(["0", "-1", "1/3", "1/0", "1.5", "nan", "inf"].iter().all(|wrong| wrong.parse::<CellSize>().is_err()));
}

#[test]
fn age_follows_a_pan() {
    let raster = |x, values: [u8; 3]| {
        Arc::new(Raster {
            view: View { origin: Point::new(x, 0), shift: 0, width: 3, height: 1 },
            values: values.into(),
        })
    };
    let mut afterglow = Afterglow::default();
    for (x, values, generation) in [(0, [1, 1, 0], 0), (0, [1, 1, 1], 5), (1, [1, 1, 1], 7)] {
        afterglow.update(Theme::Age, &raster(x, values), &generation.into());
    }
    assert_eq!(*afterglow.values, [7, 2, 0]);
}

#[test]
fn a_huge_soup_is_exported_with_contrast_and_with_the_hues_of_its_coordinates() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.png");
    let mut world = Simulation::from_soup(Soup::new(0.35, 1), &rule("B3/S23:T2048,2048"), &Options::default()).unwrap();
    export(&path, Theme::Coordinate, "1/32").write(&mut world, &Progress::default()).unwrap();
    let pixels = png_pixels(&path);
    let brightness: Vec<u8> = pixels.chunks(3).map(|pixel| *pixel.iter().max().unwrap()).collect();
    assert!(brightness.iter().max().unwrap() - brightness.iter().min().unwrap() > 150);
    let strongest_channel = |pixel: &[u8]| (0..3).max_by_key(|&channel| pixel[channel]);
    assert_eq!(pixels.chunks(3).map(strongest_channel).collect::<std::collections::BTreeSet<_>>().len(), 3);
}
