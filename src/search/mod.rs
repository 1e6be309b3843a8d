//! A search through Catagolue's soups: each is run until it settles, and its objects are counted.

mod catalogue;
mod course;
mod crew;
mod device;
mod haul;
mod haul_file;
mod pulse;
mod sieve;
#[cfg(test)]
mod tests;

pub(crate) use crew::{SearchError, run};
pub(crate) use haul::{Find, Haul, Plan, fate_in_words};
