//! What a report says about the machine that it was made on.

use crate::{Options, text};
use std::time::SystemTime;
use sysinfo::{CpuRefreshKind, System};

fn processor() -> Option<String> {
    let mut system = System::new().ok()?;
    system.refresh_cpu_list(CpuRefreshKind::nothing());
    let brand = system.cpus().first()?.brand().trim();
    Some(format!("{brand}, {}", text::counted(system.cpus().len(), "logical core")))
}

/// Returns names and values that describe the machine. None of them identifies its owner.
pub(super) fn describe(options: &Options) -> Vec<(&'static str, String)> {
    let unknown = || "unknown".to_owned();
    let now = humantime::format_rfc3339_seconds(SystemTime::now().max(SystemTime::UNIX_EPOCH)).to_string();
    let system = format!("{}, {}", System::long_os_version().unwrap_or_else(|_| unknown()), System::cpu_arch());
    let (adapter, driver) = match options.gpu.get() {
        Ok(gpu) => {
            let subgroups = gpu.subgroup_lanes().map_or("no subgroups".into(), |lanes| match lanes.into_inner() {
                (least, most) if least == most => format!("subgroups of {least}"),
                (least, most) => format!("subgroups of {least} to {most}"),
            });
            let driver = format!("{} {}", gpu.info.driver, gpu.info.driver_info).trim().to_owned();
            (format!("{}, {subgroups}", gpu.describe()), Some(driver).filter(|driver| !driver.is_empty()))
        }
        Err(error) => (format!("none: {error}"), None),
    };
    vec![
        ("Version", env!("CARGO_PKG_VERSION").into()),
        ("Date", now.split('T').next().unwrap_or_default().into()),
        ("System", system),
        ("Processor", processor().unwrap_or_else(unknown)),
        ("Adapter", adapter),
        ("Driver", driver.unwrap_or_else(unknown)),
    ]
}
