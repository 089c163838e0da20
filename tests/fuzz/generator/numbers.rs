//! The operators, casts and exact methods of numbers.

use super::Generator;
use super::types::{Int, Ty, int};

impl Generator {
    pub fn number(&mut self, ty: &Ty, depth: usize) -> Option<String> {
        match (self.below(10), ty) {
            (0 | 1, _) => {
                let from = if self.percent(60) { self.scalar_type() } else { self.any_number() };
                let value = self.expr(&from, depth);
                Some(self.convert(&value, &from, ty))
            }
            (2, _) | (_, Ty::Generic { float: false }) => Some(self.scalar_method(ty, depth)),
            (3..=6, Ty::Int(integer)) => Some(self.integer_operator(*integer, depth)),
            (_, Ty::Int(integer)) => self.integer_method(*integer, depth),
            _ => self.float(ty, depth),
        }
    }

    /// Turns any scalar into a number.
    pub fn convert(&self, value: &str, from: &Ty, to: &Ty) -> String {
        match (from, to) {
            _ if is_lossless(from, to) && self.percent(50) => match self.percent(70) {
                true => format!("{to}::from({value})"),
                false => format!("({{ let wide: {to} = {value}.into(); wide }})"),
            },
            (Ty::Bool | Ty::Enum(_), Ty::Int(_)) => format!("({value} as {to})"),
            (Ty::Bool | Ty::Enum(_), _) => format!("({value} as i16).cast::<{to}>()"),
            (Ty::Float(32), Ty::Float(16) | Ty::Generic { float: true }) => format!("{to}::from_f32({value})"),
            (Ty::Float(16), Ty::Float(32 | 64)) => format!("{value}.to_{to}()"),
            _ if from.is_primitive() && to.is_primitive() && self.percent(90) => format!("({value} as {to})"),
            _ => format!("{value}.cast::<{to}>()"),
        }
    }

    fn scalar_method(&mut self, ty: &Ty, depth: usize) -> String {
        let (left, right) = (self.expr(ty, depth), self.expr(ty, depth));
        match (self.below(6), ty) {
            (0, Ty::Int(_)) => format!("std::cmp::{}({left}, {right})", self.word("min max")),
            // Rust lets `min` and `max` return either zero, and adding zero hides which.
            (1, Ty::Float(_)) => format!("({left}.{}({right}) + {ty}::default())", self.word("min max")),
            (1, _) => format!("{left}.{}({right})", self.word("min max")),
            (2, _) if self.may_panic() => format!("{left}.clamp({}, {right})", self.expr(ty, 0)),
            (2, Ty::Int(_)) => format!("{left}.clamp({right}.min(7), 100)"),
            (2, _) => format!("{left}.clamp(<{ty} as Scalar>::ONE, 100_u8.cast())"),
            (3, Ty::Generic { .. }) if self.may_panic() => format!("({left} {} {right})", self.word("+ - * / %")),
            (4, Ty::Generic { .. }) if self.overflow_wraps => format!("({left} {} {right})", self.word("+ - *")),
            _ => format!("{left}.wrapping_{}({right})", self.word("add sub mul")),
        }
    }

    pub fn divisor(&mut self, integer: Int, depth: usize) -> String {
        let ty = Ty::Int(integer);
        match self.may_panic() {
            true => self.expr(&ty, depth),
            false if self.percent(30) => self.word(if integer.signed { "2 3 -2 -7 16" } else { "1 2 3 7 16" }).into(),
            // Neither zero nor minus one.
            false => format!("({} & !1 | 2)", self.expr(&ty, depth)),
        }
    }

    pub fn shift_distance(&mut self, integer: Int, depth: usize) -> String {
        let distance = self.expr(&self.int_type(), depth);
        if self.may_overflow() { distance } else { format!("({distance} & {})", integer.bits - 1) }
    }

    fn integer_operator(&mut self, integer: Int, depth: usize) -> String {
        let ty = Ty::Int(integer);
        let left = self.expr(&ty, depth);
        match self.below(12) {
            0..=4 if self.may_overflow() => format!("({left} {} {})", self.word("+ - *"), self.inferred(&ty, depth)),
            0 | 1 => format!("({left} / 2 + ({} >> 1))", self.expr(&ty, depth)),
            2 => format!("(({left} | 64) - ({} & 63))", self.expr(&ty, depth)),
            3 | 4 => format!("(({left} >> 4) * ({} & 15))", self.expr(&ty, depth)),
            5 | 6 => format!("({left} {} {})", self.word("/ %"), self.divisor(integer, depth)),
            7 | 8 => format!("({left} {} {})", self.word("<< >>"), self.shift_distance(integer, depth)),
            9 if integer.signed && self.may_overflow() => format!("(-{left})"),
            9 => format!("(!{left})"),
            _ => format!("({} {} {left})", self.inferred(&ty, depth), self.word("& | ^")),
        }
    }

    /// A shift or an exponent, on both sides of where results stop fitting.
    fn amount(&mut self, depth: usize) -> String {
        format!("{} % {}", self.expr(&int("u32"), depth), self.word("4 9 70"))
    }

    fn integer_method(&mut self, integer: Int, depth: usize) -> Option<String> {
        let ty = Ty::Int(integer);
        let value = self.expr(&ty, depth);
        Some(match (self.below(15), integer.signed) {
            (0, _) => format!("{value}.{}()", self.word("swap_bytes reverse_bits wrapping_neg")),
            (1, _) => format!("{value}.saturating_{}({})", self.word("add sub mul"), self.inferred(&ty, depth)),
            (2 | 3, _) => {
                let method =
                    self.word("rotate_left rotate_right wrapping_shl wrapping_shr wrapping_pow saturating_pow");
                format!("{value}.{method}({})", self.amount(depth))
            }
            (4, _) => {
                let method = self.word("wrapping_div wrapping_rem div_euclid rem_euclid");
                format!("{value}.{method}({})", self.divisor(integer, depth))
            }
            (5, _) => {
                let method =
                    self.word("count_ones count_zeros leading_zeros leading_ones trailing_zeros trailing_ones");
                format!("({value}.{method}() as {ty})")
            }
            (6, _) if self.may_panic() => format!("({value}.ilog2() as {ty})"),
            (6, _) => format!("({value}.max(1).ilog2() as {ty})"),
            (7, _) if self.may_overflow() => format!("{value}.pow({})", self.amount(depth)),
            (7, _) => format!("({value} % 5).pow({} % 4)", self.expr(&int("u32"), depth)),
            (8, _) => format!("{value}.overflowing_{}({}).0", self.word("add sub mul"), self.inferred(&ty, depth)),
            (9, _) => format!("{}.unwrap_or({value})", self.checked(integer, depth)),
            (10, true) if self.may_overflow() => format!("{value}.abs()"),
            (10..=12, true) => format!("{value}.{}()", self.word("wrapping_abs saturating_abs saturating_neg signum")),
            (10, false) if self.may_overflow() && self.percent(50) => match self.percent(50) {
                true => format!("{value}.next_power_of_two()"),
                false => format!("{value}.next_multiple_of({})", self.divisor(integer, depth)),
            },
            (10 | 11, false) => match self.below(5) {
                0 => format!("{value}.isqrt()"),
                1 => format!("({value} / 2).next_power_of_two()"),
                2 => format!("({value} / 2).next_multiple_of({})", self.word("1 3 8")),
                3 => format!("{value}.div_ceil({})", self.divisor(integer, depth)),
                _ => format!("{value}.{}({})", self.word("midpoint abs_diff"), self.inferred(&ty, depth)),
            },
            (12 | 13, false) => {
                let signed = self.expr(&integer.partner(), depth);
                match self.percent(40) {
                    true => format!("{signed}.abs_diff({})", self.inferred(&integer.partner(), depth)),
                    false => format!("{signed}.{}()", self.word("unsigned_abs cast_unsigned")),
                }
            }
            (14, _) => format!(
                "(quiet({}).to_bits() as {ty})",
                self.expr(&Ty::Float(self.pick(&[16, 32, self.widest_float])), depth)
            ),
            _ => return None,
        })
    }

    pub fn checked(&mut self, integer: Int, depth: usize) -> String {
        let ty = Ty::Int(integer);
        let value = self.expr(&ty, depth);
        match self.below(6) {
            0 => format!("{value}.checked_{}()", self.word(if integer.signed { "neg abs" } else { "neg" })),
            1 | 2 => format!("{value}.checked_{}({})", self.word("shl shr pow"), self.amount(depth)),
            _ => format!("{value}.checked_{}({})", self.word("add sub mul div rem"), self.inferred(&ty, depth)),
        }
    }

    /// A NaN's sign and payload are unspecified, so `quiet` stands before whatever could show them.
    fn float(&mut self, ty: &Ty, depth: usize) -> Option<String> {
        let value = self.expr(ty, depth);
        Some(match (self.below(14), ty) {
            (0..=5, _) => format!("({value} {} {})", self.word("+ - * / + - * %"), self.inferred(ty, depth)),
            (6, _) => format!("({value} * {} {} {})", self.expr(ty, 0), self.word("+ -"), self.expr(ty, depth)),
            (7, _) => format!("{value}.mul_add({}, {})", self.inferred(ty, depth), self.inferred(ty, 0)),
            (8, _) => format!("(-{value})"),
            (9 | 10, _) => {
                let methods =
                    "sqrt recip abs signum floor ceil trunc round round_ties_even fract to_degrees to_radians";
                format!("{value}.{}()", self.word(methods))
            }
            (11, _) => format!("{value}.{}_euclid({})", self.word("rem div"), self.inferred(ty, depth)),
            (12, _) => format!("{value}.copysign(quiet({}))", self.expr(ty, depth)),
            (_, Ty::Float(bits)) => {
                format!("quiet({ty}::from_bits({} as u{bits}))", self.expr(&self.int_type(), depth))
            }
            _ => return None,
        })
    }

    pub fn number_test(&mut self, depth: usize) -> Option<String> {
        let ty = self.number_type();
        let value = self.expr(&ty, depth);
        Some(match (self.below(3), &ty) {
            (0, Ty::Int(_)) => format!("{value}.overflowing_{}({}).1", self.word("add sub mul"), self.expr(&ty, depth)),
            (_, Ty::Int(Int { signed: true, .. })) => format!("{value}.is_{}()", self.word("positive negative")),
            (1, Ty::Int(_)) => format!("{value}.is_power_of_two()"),
            (_, Ty::Int(_)) => format!("{value}.is_multiple_of({})", self.inferred(&ty, depth)),
            (_, Ty::Generic { float: false }) => return None,
            (0, _) => format!("quiet({value}).is_sign_{}()", self.word("positive negative")),
            _ => format!("{value}.is_{}()", self.word("nan finite infinite")),
        })
    }
}

/// Whether there is a `From` between the two.
fn is_lossless(from: &Ty, to: &Ty) -> bool {
    match (from, to) {
        (Ty::Bool, Ty::Int(_)) => true,
        (Ty::Int(from), Ty::Int(to)) if to.name.ends_with("size") => from.name == "u8",
        (Ty::Int(from), Ty::Int(to)) => from.bits < to.bits && (to.signed || !from.signed),
        (Ty::Int(from), Ty::Float(bits)) => from.bits < *bits,
        (Ty::Float(from), Ty::Float(to)) => from < to,
        _ => false,
    }
}
