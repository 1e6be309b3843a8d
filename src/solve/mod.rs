//! Finds patterns with a wanted behaviour.

mod constraints;
mod implications;
mod propagation;
mod backtracking;
mod memo;
