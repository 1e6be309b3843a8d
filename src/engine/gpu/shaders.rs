//! The compute shaders, assembled from the files in `shaders/`.

use crate::Rule;
use crate::gpu::Shader;
use crate::rule::range::{Outline, Range};

macro_rules! wgsl {
    ($name:literal) => {
        include_str!(concat!("../../../shaders/", $name, ".wgsl"))
    };
}
pub(super) use wgsl;

fn reading_cells(body: &str) -> Shader {
    Shader::new(&[wgsl!("masks"), wgsl!("cells"), body])
}

pub(super) fn halo_gather() -> Shader {
    reading_cells(wgsl!("halo_gather"))
}

pub(super) fn halo_scatter() -> Shader {
    Shader::new(&[wgsl!("masks"), wgsl!("halo_scatter")])
}

pub(super) fn soup() -> Shader {
    Shader::new(&[wgsl!("soup")])
}

pub(super) fn survey() -> Shader {
    reading_cells(wgsl!("survey"))
}

pub(super) fn raster_count() -> Shader {
    reading_cells(wgsl!("raster_count"))
}

pub(super) fn raster_finish() -> Shader {
    Shader::new(&[wgsl!("raster_finish")])
}

pub(super) fn paint() -> Shader {
    Shader::new(&[wgsl!("paint")])
}

/// All that an engine needs besides its step kernel. Only a window asks for rasters at once.
pub(super) fn helpers(with_rasters: bool) -> Vec<Shader> {
    let mut shaders = vec![halo_gather(), halo_scatter(), soup(), paint(), survey()];
    if with_rasters {
        shaders.extend([raster_count(), raster_finish()]);
    }
    shaders
}

pub(super) fn range(range: &Range, rule: &Rule, workgroup: u32) -> Shader {
    let (radius, planes) = (rule.reach(), rule.planes());
    let widths: Vec<String> = (0..=radius).map(|dy| range.half_width(dy).to_string()).collect();
    let [birth, survival] = [false, true].map(|alive| {
        let tests =
            range.with_centre(alive).into_iter().map(|(low, high)| format!(" | (count - {low}u <= {}u)", high - low));
        format!("false{}", tests.collect::<String>())
    });
    let generated = format!(
        "const WORKGROUP = {workgroup};\nconst PLANES = {planes};\n\
         const RADIUS = {radius};\nconst IS_SQUARE = {};\nconst LAST_STATE = {}u;\n\
         var<private> half_widths: array<i32, {}> = array({});\n\
         fn half_width(dy: i32) -> i32 {{ return half_widths[abs(dy)]; }}\n\
         fn fires(alive: bool, count: u32) -> bool {{ return select({birth}, {survival}, alive); }}\n\n",
        range.outline == Outline::Square,
        rule.states() - 1,
        widths.len(),
        widths.join(", "),
    );
    Shader { workgroup_size: workgroup, ..reading_cells(&(generated + wgsl!("range"))) }
}
