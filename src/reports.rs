//! Converts results to JSON, for the command line and for scripts. Other programs read these fields, so none may be
//! removed or renamed.

use crate::analysis::{Census, Figures, Identity, Tally};
use crate::format::{self, Format, FormatError};
use crate::search::Haul;
use crate::solve::{Answer, Solution};
use serde_json::{Value, json};

fn as_json(tallies: &[Tally]) -> Value {
    tallies.iter().map(|tally| json!({ "apgcode": tally.apgcode, "name": tally.name, "count": tally.count })).collect()
}

impl Identity {
    pub(crate) fn as_json(&self) -> Value {
        let figures = self.figures.as_ref();
        let rules = figures.and_then(|figures| figures.rules.as_ref());
        json!({
            "kind": self.kind.to_string(),
            "period": self.period,
            "displacement": self.displacement,
            "speed": self.speed(),
            "apgcode": self.apgcode,
            "name": self.name,
            "lifespan": self.lifespan,
            "grid_period": self.grid_period,
            "output": as_json(&self.output),
            "heat": figures.map(Figures::heat),
            "volatility": figures.map(Figures::volatility),
            "minimum_population": figures.map(|figures| figures.population[0]),
            "maximum_population": figures.map(|figures| figures.population[1]),
            "bounding_box": figures.map(|figures| figures.size),
            "minimum_rule": rules.map(|rules| rules[0].to_string()),
            "maximum_rule": rules.map(|rules| rules[1].to_string()),
        })
    }
}

impl Census {
    pub(crate) fn as_json(&self) -> Value {
        json!({ "objects": as_json(&self.objects), "lifespan": self.lifespan, "unresolved": self.unresolved })
    }
}

impl Solution {
    pub(crate) fn as_rle(&self) -> Result<String, FormatError> {
        let mut rle = Vec::new();
        format::write(&self.document, Format::Rle, &mut rle)?;
        Ok(String::from_utf8_lossy(&rle).into_owned())
    }
}

impl Answer {
    /// Returns the JSON as text, because a [`Value`] cannot hold a count of more than 64 bits.
    pub(crate) fn as_json(&self) -> Result<String, FormatError> {
        #[derive(serde::Serialize)]
        struct Report<'a> {
            outcome: String,
            seconds: f64,
            bounds: &'a str,
            count: Option<u128>,
            solutions: Vec<Value>,
        }
        let describe = |solution: &Solution| {
            let population = solution.document.pattern.cells().count();
            Ok(json!({ "rle": solution.as_rle()?, "population": population, "generations": solution.generations }))
        };
        let report = Report {
            outcome: self.outcome.to_string(),
            seconds: self.elapsed.as_secs_f64(),
            bounds: &self.bounds,
            count: self.count,
            solutions: self.solutions.iter().map(describe).collect::<Result<_, FormatError>>()?,
        };
        Ok(serde_json::to_string(&report).map_err(std::io::Error::from)?)
    }
}

impl Haul {
    pub(crate) fn as_json(&self) -> Value {
        let plan = &self.plan;
        let ids = |soups: &mut dyn Iterator<Item = &u64>| soups.map(|&soup| plan.id(soup)).collect::<Vec<_>>();
        let objects = self.finds().into_iter().map(|find| {
            let species = &find.species;
            let samples = ids(&mut find.samples.iter());
            json!({ "apgcode": species.apgcode, "name": species.name, "count": find.count, "samples": samples })
        });
        let longest = self.longest.iter().map(|life| json!({ "id": plan.id(life.soup), "lifespan": life.lifespan }));
        let growing = self.unresolved.iter().filter_map(|(&soup, growth)| {
            growth.map(|growth| json!({ "id": plan.id(soup), "cells": growth.cells, "period": growth.period }))
        });
        json!({
            "rule": plan.rule.to_string(),
            "symmetry": plan.form.to_string(),
            "root": plan.root,
            "soups": self.soups(),
            "seconds": self.seconds,
            "unresolved": ids(&mut self.unresolved.keys()),
            "growing": growing.collect::<Vec<_>>(),
            "longest": longest.collect::<Vec<_>>(),
            "objects": objects.collect::<Vec<_>>(),
        })
    }
}
