//! Arithmetic on sixteen chains at once. Every chain does the same steps on its own numbers.

use fearless_simd::{f32x16, i32x16, mask32x16, prelude::*, u32x16};
use rand::Rng;
use rand_xoshiro::Xoshiro256PlusPlus;

/// The chains in one vector. It is the same on every processor, and so are the chains.
pub const LANES: usize = 16;

/// One number for each chain.
pub type Lanes<S> = f32x16<S>;
/// One yes or no for each chain.
pub type Mask<S> = mask32x16<S>;
pub type Random = Xoshiro256PlusPlus;

/// Stands in for zero under a logarithm or a division.
pub const TINY: f32 = 1e-33;

#[inline(always)]
pub fn splat<S: Simd>(simd: S, value: f32) -> Lanes<S> {
    Lanes::splat(simd, value)
}

/// A slot as the lanes hold it.
#[inline(always)]
pub fn slot_value(slot: usize) -> f32 {
    slot as i32 as f32
}

/// `value` where `mask` holds, and 0 elsewhere.
#[inline(always)]
pub fn only<S: Simd>(mask: Mask<S>, value: impl SimdInto<Lanes<S>, S>) -> Lanes<S> {
    let simd = mask.token();
    mask.select(value.simd_into(simd), splat(simd, 0.0))
}

/// `e^x` for `x` up to 80, to about a millionth. It is 0 below -70, as subnormals are slow.
#[inline(always)]
pub fn exp<S: Simd>(x: Lanes<S>) -> Lanes<S> {
    // Adding this leaves the nearest whole number in the low bits.
    const ROUND: f32 = 12_582_912.0;
    let shifted = x.mul_add(std::f32::consts::LOG2_E, ROUND);
    let rest = (shifted - ROUND).mul_add(-std::f32::consts::LN_2, x);
    let series = (rest.mul_add(1.0 / 120.0, 1.0 / 23.8).mul_add(rest, 1.0 / 6.0))
        .mul_add(rest, 0.5)
        .mul_add(rest, 1.0)
        .mul_add(rest, 1.0);
    only(x.simd_gt(-70.0), Lanes::from_bits(series.to_bits() + (shifted.to_bits() << 23)))
}

/// `1 - e^-hazard`, the chance of an event, which keeps its precision for small hazards.
#[inline(always)]
pub fn chance<S: Simd>(hazard: Lanes<S>) -> Lanes<S> {
    let series = hazard.mul_add(1.0 / 6.0, -0.5).mul_add(hazard, 1.0) * hazard;
    hazard.simd_lt(0.04).select(series, -exp(-hazard) + 1.0)
}

/// The natural logarithm, of at least [`TINY`].
#[inline(always)]
pub fn ln<S: Simd>(x: Lanes<S>) -> Lanes<S> {
    let bits: i32x16<S> = x.max(TINY).bitcast();
    let exponent = (bits - std::f32::consts::FRAC_1_SQRT_2.to_bits() as i32) >> 23;
    let near_one: Lanes<S> = (bits - (exponent << 23)).bitcast();
    let ratio = (near_one - 1.0) / (near_one + 1.0);
    let square = ratio * ratio;
    let series = square.mul_add(0.41, 2.0 / 3.0).mul_add(square, 2.0) * ratio;
    exponent.to_float::<Lanes<S>>().mul_add(std::f32::consts::LN_2, series)
}

/// Uniform draws strictly between 0 and 1.
#[inline(always)]
pub fn uniform<S: Simd>(simd: S, random: &mut Random) -> Lanes<S> {
    let mut bits = [0; LANES];
    for pair in bits.chunks_exact_mut(2) {
        let draw = random.next_u64();
        (pair[0], pair[1]) = (draw as u32, (draw >> 32) as u32);
    }
    let whole: i32x16<S> = (u32x16::load_array(simd, bits) >> 9).bitcast();
    (whole.to_float::<Lanes<S>>() + 0.5) * (1.0 / 8_388_608.0)
}

/// The share of a step that had passed when an event of this total `hazard` came, given that it did.
#[inline(always)]
pub fn event_time<S: Simd>(hazard: Lanes<S>, draw: Lanes<S>) -> Lanes<S> {
    let exact = -ln(-draw * chance(hazard) + 1.0) / hazard.max(TINY);
    hazard.simd_lt(0.01).select(draw, exact)
}

/// Each chain's own entry of `table`, at its own slot.
#[inline(always)]
pub fn gather<S: Simd>(table: &[Lanes<S>], slots: Lanes<S>) -> Lanes<S> {
    let mut found = table[0];
    for (slot, &entry) in table.iter().enumerate().skip(1) {
        found = slots.simd_eq(slot_value(slot)).select(entry, found);
    }
    found
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};

    use super::*;

    #[test]
    fn vector_functions_match_the_plain_formulas() {
        for step in 0..2000 {
            let x = 1e-9 * 1.0125_f32.powi(step);
            let [decay, event, log] = dispatch!(Level::new(), simd => {
                let x = splat(simd, x);
                [exp(-x)[3], chance(x)[7], ln(x)[15]]
            });
            assert!((decay / (-x).exp() - 1.0).abs() < 2e-5, "exp(-{x}) gave {decay}");
            assert!((event / -(-x).exp_m1() - 1.0).abs() < 2e-5, "chance({x}) gave {event}");
            assert!((log - x.ln()).abs() < 1e-5, "ln({x}) gave {log}");
        }
    }
}
