//! Searches Catagolue's soups: runs each until it settles, and counts the objects that it leaves.
//!
//! A [`Plan`] says which soups there are, and a [`Haul`] (Catagolue's term) holds what has been found in them. [`run`]
//! adds a range of soups to a haul. Hauls can be saved, resumed and merged.
//!
//! The [`crate::runner`] hands the numbers of the soups to one evaluator on each thread. That collects `PartialResults`
//! and merges them into the haul.
//!
//! On the CPU a `SoupRunner` runs one soup at a time. Its `PeriodDetector` says when the soup may have settled, and
//! its `Catalogue` remembers the clusters of cells that have been identified before. On the GPU a `GpuCounter` runs a
//! batch of soups and counts the common objects. A soup that it cannot finish is run again on the CPU, so the haul is
//! the same with and without a GPU.

mod catalogue;
mod error;
#[cfg_attr(not(feature = "gpu"), path = "no_gpu_counter.rs")]
mod gpu_counter;
mod haul;
mod haul_file;
mod partial_results;
mod period_detector;
mod soup_runner;
mod soup_search;
#[cfg(all(test, feature = "gpu"))]
mod tests;
mod trajectory;

pub(crate) use haul::{Find, Haul, Plan, describe_fate};
pub(crate) use soup_search::run;
