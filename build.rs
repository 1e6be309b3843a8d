//! Gives the program its icon, manifest and stack on Windows.

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed=assets/lifeloom.png");
    println!("cargo::rerun-if-changed=packaging/lifeloom.manifest");
    #[cfg(feature = "app")]
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|system| system == "windows") {
        // HashLife recurses deeply, and Windows gives the main thread only 1 MiB.
        let is_msvc = std::env::var("CARGO_CFG_TARGET_ENV").is_ok_and(|linker| linker == "msvc");
        println!("cargo::rustc-link-arg-bins={}{}", if is_msvc { "/STACK:" } else { "-Wl,--stack," }, 8 << 20);
        embed_resources()?;
    }
    Ok(())
}

#[cfg(feature = "app")]
fn embed_resources() -> std::io::Result<()> {
    use std::{fs, path::PathBuf};
    let (folder, png) =
        (PathBuf::from(std::env::var_os("OUT_DIR").unwrap_or_default()), fs::read("assets/lifeloom.png")?);
    // An icon file may hold a PNG as it is: one picture of 128x128 in 32 bits, its length, and where it begins.
    let header = [0, 0, 1, 0, 1, 0, 128, 128, 0, 0, 1, 0, 32, 0];
    fs::write(
        folder.join("lifeloom.ico"),
        [&header[..], &(png.len() as u32).to_le_bytes(), &22_u32.to_le_bytes(), &png].concat(),
    )?;
    fs::copy("packaging/lifeloom.manifest", folder.join("lifeloom.manifest"))?;
    fs::write(folder.join("lifeloom.rc"), "1 ICON \"lifeloom.ico\"\n1 24 \"lifeloom.manifest\"\n")?;
    // For our own program alone, and not for those that use the library.
    let compiled = embed_resource::compile_for(folder.join("lifeloom.rc"), ["lifeloom"], embed_resource::NONE);
    compiled.manifest_optional().map_err(std::io::Error::other)
}
