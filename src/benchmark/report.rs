//! Collects a benchmark's findings, and writes them as Markdown that can be pasted in a forum.

use super::kernels::{Check, Timings};
use super::{COLUMNS, Finding, GridPictures, Measurement};
use crate::text;
use std::sync::Arc;

/// The report warns that the machine may be busy if its runs differ by more than this share of their speed.
const WORRYING_SPREAD: f64 = 0.25;

#[derive(Clone, Default)]
pub(crate) struct Report {
    machine: Vec<(&'static str, String)>,
    /// The speeds of whole engines. `timings` has those of single GPU kernels.
    pub measurements: Vec<Measurement>,
    /// The latest pictures of the running grid, for the window to show.
    pub pictures: Option<Arc<GridPictures>>,
    /// Whether the benchmark has run to its end.
    pub is_complete: bool,
    checks: Vec<Check>,
    timings: Vec<Timings>,
    /// The reason for each thing that was left out.
    pub skipped: Vec<String>,
    /// A description of each wrong result.
    pub faults: Vec<String>,
}

/// Escapes the characters that Markdown would read as markup, for a driver's name or a rule.
fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    for letter in text::printable(text).chars() {
        if "\\|*_`<>[]&~".contains(letter) {
            escaped.push('\\');
        }
        escaped.push(letter);
    }
    escaped
}

/// Returns a Markdown table. Its columns are aligned, so that it is also easy to read as plain text.
fn table<const N: usize>(header: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> String {
    let mut lines = vec![header.map(String::from)];
    lines.extend(rows.into_iter().map(|row| row.map(|cell| escaped(&cell))));
    let widths: [usize; N] =
        std::array::from_fn(|column| lines.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
    lines.insert(1, widths.map(|width| "-".repeat(width)));
    let line = |row: &[String; N]| {
        row.iter().zip(widths).map(|(cell, width)| format!("| {cell:width$} ")).collect::<String>() + "|\n"
    };
    lines.iter().map(line).collect()
}

impl Report {
    pub(crate) fn add(&mut self, finding: Finding) {
        match finding {
            Finding::Machine(machine) => self.machine = machine,
            Finding::Measured(measurement) => self.measurements.push(measurement),
            Finding::Snapshot(pictures) => self.pictures = Some(pictures),
            Finding::Timed(timings) => self.timings.push(timings),
            Finding::Skipped(why) => self.skipped.push(why),
            Finding::Wrong(what) => self.faults.push(what),
            Finding::Checked(check) => {
                if check.is_right == Some(false) {
                    self.faults.push(format!("{} gives wrong cells in the test \"{}\"", check.shape, check.family));
                }
                self.checks.push(check);
            }
        }
    }

    /// Returns the fastest measurement.
    pub(crate) fn best(&self) -> Option<&Measurement> {
        self.measurements.iter().max_by(|a, b| a.cells_per_second.total_cmp(&b.cells_per_second))
    }

    pub(crate) fn engine_table(&self) -> String {
        table(COLUMNS, self.measurements.iter().map(Measurement::row))
    }

    /// Returns a sentence that says whether the GPU kernels gave the right results.
    pub(crate) fn kernel_summary(&self) -> Option<String> {
        let count = |verdict| self.checks.iter().filter(|check| check.is_right == Some(verdict)).count();
        let checked = count(true) + count(false);
        match count(false) {
            _ if checked == 0 => None,
            0 => Some(format!("All GPU results verified ({}).", text::counted(checked, "kernel"))),
            wrong => Some(format!("{wrong} of {checked} GPU kernels gave wrong results.")),
        }
    }

    pub(crate) fn warnings(&self) -> Vec<String> {
        let mut unsteady = Vec::new();
        for Measurement { engine, width, height, spread, .. } in &self.measurements {
            unsteady.extend((*spread > WORRYING_SPREAD).then(|| format!("{engine} at {width}x{height}")));
        }
        let kernels = self.timings.iter().flat_map(|timings| &timings.shapes);
        let count = kernels.filter(|(_, timing)| timing.best > timing.worst * (1.0 + WORRYING_SPREAD)).count();
        unsteady.extend((count > 0).then(|| text::counted(count, "kernel timing")));
        let mut warnings = self.faults.clone();
        if !unsteady.is_empty() {
            warnings.push(format!(
                "runs disagree by more than {:.0}% for {}; the machine may be busy or hot",
                100.0 * WORRYING_SPREAD,
                unsteady.join(", ")
            ));
        }
        warnings
    }

    pub(crate) fn markdown(&self) -> String {
        let mut parts = vec!["# Lifeloom benchmark\n".to_owned()];
        parts.extend(self.best().map(|best| format!("**{}.**\n", best.headline())));
        parts.push(self.machine.iter().map(|(name, value)| format!("- {name}: {}\n", escaped(value))).collect());
        parts.extend(self.warnings().iter().map(|warning| format!("**Warning:** {}.\n", escaped(warning))));
        parts.extend(self.skipped.iter().map(|why| format!("{}.\n", escaped(&text::capitalised(why)))));
        if !self.measurements.is_empty() {
            parts.push(
                "## Engines\n\nEach figure is the median of several runs that start from a random soup.\n".into(),
            );
            parts.push(self.engine_table());
        }
        if let Some(summary) = self.kernel_summary() {
            parts.push(format!("## Kernels against the reference\n\n{summary}\n"));
            parts.push(self.check_table());
        }
        if !self.timings.is_empty() {
            parts.push(
                "## Kernel shapes\n\nEach speed is the number of cell updates a second, in the best and the worst of \
                 three short runs. Cells that are computed twice at the borders of tiles are counted once. \
                 \"Workgroups\" is the number in the kernel's smallest dispatch.\n"
                    .into(),
            );
            parts.extend(self.timings.iter().map(timing_table));
        }
        parts.join("\n")
    }

    fn check_table(&self) -> String {
        let mut families: Vec<&str> = Vec::new();
        for check in &self.checks {
            if !families.contains(&check.family) {
                families.push(check.family);
            }
        }
        let row = |family: &str| {
            let count = |verdict| {
                self.checks
                    .iter()
                    .filter(|check| check.family == family && check.is_right == verdict)
                    .count()
                    .to_string()
            };
            [family.to_owned(), count(Some(true)), count(Some(false)), count(None)]
        };
        table(["Family", "Right", "Wrong", "Not checked"], families.into_iter().map(row))
    }
}

fn timing_table(timings: &Timings) -> String {
    let ratio_to_cpu = |rate: f64| timings.cpu.map_or(String::new(), |cpu| format!("{:.2}", rate / cpu));
    let shapes = timings.shapes.iter().map(|(name, timing)| {
        let [best, worst] = [timing.best, timing.worst].map(text::in_words);
        [name.clone(), timing.workgroups.to_string(), best, worst, ratio_to_cpu(timing.best)]
    });
    let cpu = timings
        .cpu
        .map(|cpu| ["cpu engine".into(), String::new(), text::in_words(cpu), String::new(), ratio_to_cpu(cpu)]);
    let rows = table(["Shape", "Workgroups", "Best", "Worst", "Ratio to the CPU"], shapes.chain(cpu));
    format!("### {}\n\n{rows}", escaped(&timings.rule.to_string()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::gpu::trials::Timing;

    #[test]
    fn wrong_cells_and_unsteady_runs_are_warned_of() {
        let mut report = Report::default();
        let timed = |worst| {
            let shapes = vec![("deep".into(), Timing { workgroups: 600, best: 2e12, worst })];
            Finding::Timed(Timings { rule: Default::default(), shapes, cpu: Some(1e11) })
        };
        report.add(timed(1.9e12));
        report.add(Finding::Checked(Check { family: "Life", shape: "deep".into(), is_right: Some(true) }));
        assert!(!report.markdown().contains("Warning") && report.markdown().contains("| 20.00"));
        report.add(timed(1e12));
        report.add(Finding::Checked(Check { family: "Life", shape: "wide".into(), is_right: Some(false) }));
        let markdown = report.markdown();
        assert!(markdown.contains("**Warning:** wide gives wrong cells") && markdown.contains("1 of 2 GPU kernels"));
        assert!(markdown.contains("**Warning:** runs disagree by more than 25% for 1 kernel timing"));
    }

    #[test]
    fn a_drivers_name_stays_text() {
        let mut report = Report::default();
        report.add(Finding::Machine(vec![("Driver", "[x](y) <b>|*".into())]));
        assert!(report.markdown().contains("- Driver: \\[x\\](y) \\<b\\>\\|\\*\n"));
    }
}
