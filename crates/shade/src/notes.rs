//! A door through which the values of a calculation can be watched. Ordinary frames pass `()`, which compiles to nothing.

use stenope_core::simd::*;

/// Is told values as they are worked out.
pub trait Notes {
    /// Some numbers for each lane.
    #[inline(always)]
    fn numbers<S: Simd>(&self, _name: &'static str, _values: &[F<S>]) {}

    /// A vector or a colour for each lane. It gives that back, so that it can stand within a formula.
    #[inline(always)]
    fn vector<S: Simd>(&self, name: &'static str, value: V3<S>) -> V3<S> {
        self.numbers(name, &[value.x, value.y, value.z]);
        value
    }

    /// The same for one number.
    #[inline(always)]
    fn number<S: Simd>(&self, name: &'static str, value: F<S>) -> F<S> {
        self.numbers(name, &[value]);
        value
    }
}

impl Notes for () {}
