//! Finds patterns with a wanted behaviour.

mod constraints;
mod implications;
mod propagation;
mod backtracking;
mod memo;
mod answer;
mod error;
mod limits;
mod resources;
mod symmetry;
mod parallel;
mod sat;
mod side_by_side;
mod layout;
mod periodic;
mod periodic_box;
mod reference;
mod parent;
mod parent_box;
mod collisions;
mod synthesis;
