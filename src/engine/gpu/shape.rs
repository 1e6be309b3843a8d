//! The ways in which the step kernel can be laid out.

use super::generate;
use crate::Rule;
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub(super) struct Shape {
    /// Texels side by side in one invocation: 1 or 2.
    pub texels: u32,
    /// Generations in one pass, at most 16.
    pub generations: u32,
    /// Rows in one turn of the loop. Unrolling spares moving the carried rows between registers.
    pub unroll: u32,
    /// Whether edge cells come by subgroup shuffles instead of an extra word.
    pub shuffles: bool,
    pub workgroup: u32,
}

impl Shape {
    /// The words of each plane that an invocation computes.
    pub(super) fn words(self) -> usize {
        4 * self.texels as usize + usize::from(!self.shuffles)
    }

    /// The same layout for a single generation.
    pub(super) fn single(self) -> Self {
        Self { texels: 1, generations: 1, unroll: 1, shuffles: false, ..self }
    }

    /// The shapes worth measuring for a rule. The first is used until that has been done.
    pub(super) fn candidates(rule: &Rule, is_software: bool, has_subgroups: bool) -> Vec<Self> {
        /// Registers that the carried rows may take, of the 128 that keep a GPU well occupied.
        const CARRIED_REGISTERS: usize = 100;
        let carried = rule.circuits().iter().map(generate::carried_words).max().unwrap_or(1).max(1);
        let cost = rule.circuits().iter().map(|circuit| circuit.cost()).max().unwrap_or(1);
        // A large circuit is bound by arithmetic anyway, and slow to compile many times over.
        let fitting = if cost > 100 { 2 } else { 1 << (CARRIED_REGISTERS / (5 * carried)).clamp(1, 4).ilog2() };
        let unroll = if cost > 60 { 2 } else { 6 };
        let shape = |texels, factor: u32, unroll, shuffles| {
            let generations = if rule.halo_stays_true() { fitting * factor } else { 1 };
            Self { texels, generations, unroll, shuffles, workgroup: if is_software && !shuffles { 16 } else { 64 } }
        };
        let mut shapes = match is_software {
            // A software adapter copies every carried word under a mask at each turn of the loop, which
            // takes half of its time unless the loop is unrolled. The first shape is quick to compile.
            true => {
                let unroll = if cost > 100 { 1 } else { unroll.min(4) };
                vec![
                    shape(1, 1, 1, false),
                    shape(1, 2, unroll, false),
                    shape(1, 4, unroll, false),
                    shape(1, 4, unroll, true),
                ]
            }
            false => vec![
                shape(1, 1, unroll, false),
                shape(1, 2, 2, false),
                shape(2, 1, 2, false),
                shape(1, 1, unroll, true),
                shape(1, 2, 2, true),
            ],
        };
        shapes.retain(|shape| has_subgroups || !shape.shuffles);
        shapes.dedup();
        shapes
    }

    pub(super) fn file_name(self) -> String {
        let edges = if self.shuffles { "shuffled" } else { "alone" };
        format!("{}x{}-unroll{}-{edges}-group{}.wgsl", self.texels * 128, self.generations, self.unroll, self.workgroup)
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let edges = if self.shuffles { "subgroup shuffles" } else { "one extra word" };
        write!(
            f,
            "{} cells an invocation, {} generations a pass, {} rows a loop turn, edges by {edges}",
            self.texels * 128,
            self.generations,
            self.unroll
        )
    }
}
