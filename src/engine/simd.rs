//! Chooses the SIMD instruction set that the CPU engines use.

use fearless_simd::Level;

const VARIABLE: &str = "LIFELOOM_SIMD";
/// The values that the variable may have, from the narrowest instruction set to the widest.
const NAMES: [&str; 5] = ["scalar", "sse4", "neon", "avx2", "avx512"];

/// Returns the widest instruction set that the processor has, up to the one named `cap`, or `None` if the name is
/// unknown. `scalar` means the instructions that every processor of the architecture has.
pub(crate) fn capped(cap: &str) -> Option<Level> {
    let best = Level::new();
    let rank = NAMES.iter().position(|name| name.eq_ignore_ascii_case(cap.trim()))?;
    #[cfg(target_arch = "x86_64")]
    let lower =
        [best.as_sse4_2().map(Level::Sse4_2), best.as_sse4_2().map(Level::Sse4_2), best.as_avx2().map(Level::Avx2)];
    #[cfg(not(target_arch = "x86_64"))]
    let lower: [Option<Level>; 0] = [];
    Some(rank.checked_sub(1).map_or(Level::baseline(), |index| lower.get(index).copied().flatten().unwrap_or(best)))
}

pub(super) fn level() -> Level {
    std::env::var(VARIABLE).ok().and_then(|cap| capped(&cap)).unwrap_or_else(Level::new)
}

/// Returns a warning if the environment variable is set to an unknown name.
#[cfg(feature = "app")]
pub(crate) fn setting_warning() -> Option<String> {
    let cap = std::env::var(VARIABLE).ok().filter(|cap| !cap.is_empty() && capped(cap).is_none())?;
    Some(format!("{VARIABLE} is ignored, because {} is not one of {}", crate::text::quoted(&cap), NAMES.join(", ")))
}

pub(super) fn name(level: Level) -> &'static str {
    match level {
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        Level::Avx512(_) => "CPU with AVX-512",
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        Level::Avx2(_) => "CPU with AVX2",
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        Level::Sse4_2(_) => "CPU with SSE4",
        #[cfg(target_arch = "aarch64")]
        Level::Neon(_) => "CPU with NEON",
        _ => "CPU",
    }
}
