//! People's decisions on letters, and what becomes of them.

mod crash;
mod decisions;
mod delivery;
mod items;
mod journal;
mod labels;
mod queue;
mod samples;
mod support;
mod waivers;
