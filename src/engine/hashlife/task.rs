//! Describes the work that is to be done on a list of nodes, and its share of the whole step.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum TaskKind {
    /// Compute the results of squares.
    Squares,
    /// Find out which squares hold nothing but a stream of spaceships.
    Motions,
    /// Compute the results of StreamLife's pairs of squares.
    Pairs,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Task {
    pub kind: TaskKind,
    pub level: u32,
}

impl Task {
    pub(super) fn below(self) -> Self {
        Self { level: self.level - 1, ..self }
    }

    /// A task only ever needs the results of tasks of a lower rank.
    pub(super) fn rank(self) -> u32 {
        3 * self.level + self.kind as u32
    }
}

/// The part of a step that a piece of work stands for, in fractions of the step.
#[derive(Clone, Copy)]
pub(super) struct ProgressRange {
    pub start: f64,
    width: f64,
}

impl ProgressRange {
    pub(super) const WHOLE: Self = Self { start: 0.0, width: 1.0 };

    /// Returns the span of work that does not count as progress, such as work that is done for another worker.
    pub(super) fn at(fraction: f64) -> Self {
        Self { start: fraction, width: 0.0 }
    }

    /// Returns the span of `count` items of a list of `total`, after `done` of them.
    #[inline(always)]
    pub(super) fn part(self, done: usize, count: usize, total: usize) -> Self {
        let each = self.width / total as f64;
        Self { start: self.start + each * done.min(total - count) as f64, width: each * count as f64 }
    }
}
