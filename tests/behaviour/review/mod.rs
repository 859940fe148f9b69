//! People's decisions on letters, and what becomes of them.

mod alternatives;
mod crash;
mod decisions;
mod delivery;
mod drafts;
mod items;
mod journal;
mod labels;
mod postgres;
mod queue;
mod reasons;
mod samples;
mod support;
mod team;
mod waivers;
