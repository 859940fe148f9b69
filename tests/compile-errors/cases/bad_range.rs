use repair_core::Extractable;

const MOST: u32 = 300;

#[derive(Extractable)]
struct Reading {
    #[extract(range = 10..=1)]
    backwards: i32,
    #[extract(range = 0.5..0.5)]
    empty: f64,
    #[extract(range = 1..=300)]
    too_high: u8,
    #[extract(range = -1..)]
    too_low: Option<u64>,
    #[extract(each(range = ..=MOST))]
    by_constant: Vec<u8>,
    #[extract(length = 3..3)]
    no_length: String,
    #[extract(multiple_of = 0)]
    no_step: u8,
    #[extract(range = 0.2..0.8)]
    no_whole_number: u8,
    #[extract(range = ..=1e300)]
    too_high_for_a_float: f32,
}

fn main() {}
