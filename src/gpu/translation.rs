//! Lets tests check that a shader translates into the languages of Direct3D, Metal and OpenGL, as wgpu needs there.

use naga::back::{glsl, hlsl, msl};
use naga::valid::{Capabilities, ValidationFlags, Validator};
use std::io::Write;
use std::process::Command;

pub(crate) fn check(source: &str) {
    let name = source.lines().next().unwrap_or_default();
    let module =
        naga::front::wgsl::parse_str(source).unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)));
    let info = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module).expect(name);
    let has_subgroups = source.contains("subgroupShuffle");
    let shader_model = if has_subgroups { hlsl::ShaderModel::V6_0 } else { hlsl::ShaderModel::V5_1 };
    let options = hlsl::Options { shader_model, ..Default::default() };
    hlsl::Writer::new(&mut String::new(), &options, &Default::default()).write(&module, &info, None).expect(name);
    msl::write_string(
        &module,
        &info,
        &msl::Options { lang_version: (2, 3), ..Default::default() },
        &Default::default(),
    )
    .expect(name);
    // wgpu offers no subgroups on OpenGL.
    if has_subgroups {
        return;
    }
    for entry in &module.entry_points {
        let mut text = String::new();
        let options = glsl::Options { version: glsl::Version::Desktop(430), ..Default::default() };
        let pipeline =
            glsl::PipelineOptions { shader_stage: entry.stage, entry_point: entry.name.clone(), multiview: None };
        glsl::Writer::new(&mut text, &module, &info, &options, &pipeline, Default::default())
            .expect(name)
            .write()
            .expect(name);
        compile_glsl(&text, entry.stage, name);
    }
}

/// Compiles the text too, because naga can write features that this version of GLSL lacks.
fn compile_glsl(text: &str, stage: naga::ShaderStage, name: &str) {
    let suffix = match stage {
        naga::ShaderStage::Vertex => ".vert",
        naga::ShaderStage::Fragment => ".frag",
        _ => ".comp",
    };
    let mut file = tempfile::Builder::new().suffix(suffix).tempfile().unwrap();
    file.write_all(text.as_bytes()).unwrap();
    let output = Command::new("glslangValidator").arg(file.path()).output().expect("glslang is installed");
    assert!(output.status.success(), "{name}: {}", String::from_utf8_lossy(&output.stdout));
}
