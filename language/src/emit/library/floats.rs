//! The floats' intrinsics. Most are C's own functions.

use super::Emitter;
use crate::base::syntax::Binary;
use crate::base::{Features, ScalarKind};
use crate::ir::FloatIntrinsic::{self, *};
use indoc::formatdoc;

impl Emitter<'_> {
    /// The name in this dialect of one of C's functions of `double`.
    pub(in crate::emit) fn c_math(&self, function: &str, kind: ScalarKind) -> String {
        if self.is_cuda() && kind == ScalarKind::F32 { format!("{function}f") } else { function.to_owned() }
    }

    /// With AVX-512, the `fmod` of Intel's driver for CPUs can give a tiny divisor where it should give zero.
    pub(in crate::emit) fn float_remainder(&mut self, kind: ScalarKind) -> String {
        let fmod = self.never_folded(self.c_math("fmod", kind), kind, &["a", "b"]);
        if !self.target.has(Features::CPU_CORES) || self.target.has(Features::MESA_COMPILER) || self.is_cuda() {
            return fmod;
        }
        let t = kind.name();
        let body = format!("{t} rest = {fmod}(a, b);\nreturn fabs(rest) == fabs(b) ? copysign(({t})0, a) : rest;");
        self.define(t, "rem", kind, &format!("{t} a, {t} b"), &body)
    }

    pub(super) fn float_intrinsic(&mut self, intrinsic: FloatIntrinsic, kind: ScalarKind) -> String {
        if intrinsic == Copysign
            && let Some(function) = self.copysign_hiding_its_mask(kind)
        {
            return function;
        }
        self.emulated_intrinsic(intrinsic, kind).unwrap_or_else(|| self.device_function(intrinsic, kind))
    }

    /// The intrinsic as the device has it, which may flush or round roughly.
    pub(super) fn device_function(&mut self, intrinsic: FloatIntrinsic, kind: ScalarKind) -> String {
        let (t, name): (_, &str) = (kind.name(), intrinsic.into());
        let (one, two) = (&format!("{t} a"), &format!("{t} a, {t} b"));
        let is_portable = !self.target.has(Features::NVIDIA_COMPILER);
        match intrinsic {
            IsFinite => self.define("boolean", name, kind, one, "return isfinite(a) != 0;"),
            IsInfinite => self.define("boolean", name, kind, one, "return isinf(a) != 0;"),
            IsSignNegative => {
                let body = format!("return (boolean)({}(a) >> ({} - 1));", self.to_bits(kind), kind.bits());
                self.define("boolean", name, kind, one, &body)
            }
            // NVIDIA's instruction orders the zeros. OpenCL's `fmin` need not.
            Min | Max if self.has_ptx() && kind == ScalarKind::F32 && !self.emulates_subnormals(kind) => {
                let body = format!(r#"f32 r; asm("{name}.f32 %0, %1, %2;" : "=f"(r) : "f"(a), "f"(b)); return r;"#);
                self.define(t, name, kind, two, &body)
            }
            Min | Max => {
                let (order, lesser) = if intrinsic == Min { (Binary::Lt, "a") } else { (Binary::Gt, "b") };
                let is_negative = self.float_intrinsic(IsSignNegative, kind);
                let [comes_first, is_equal] =
                    [order, Binary::Eq].map(|order| self.float_operation("a", order, "b", kind));
                let body =
                    format!("return {comes_first} || b != b || ({is_equal} && {is_negative}({lesser})) ? a : b;");
                self.define(t, name, kind, two, &body)
            }
            Powi => {
                let [square, product, inverse] =
                    [("a", Binary::Mul, "a"), ("power", Binary::Mul, "a"), ("1", Binary::Div, "power")]
                        .map(|(left, operator, right)| self.float_operation(left, operator, right, kind));
                let body = formatdoc!(
                    "
                    {t} power = 1;
                    for (u32 n = exponent < 0 ? 0u - (u32)exponent : (u32)exponent; n; n >>= 1, a = {square})
                        if (n & 1) power = {product};
                    return exponent < 0 ? {inverse} : power;"
                );
                self.define(t, name, kind, &format!("{t} a, i32 exponent"), &body)
            }
            Floor | Ceil | Trunc | Round | RoundTiesEven => {
                let function = self.c_math(if intrinsic == RoundTiesEven { "rint" } else { name }, kind);
                // PoCL's go through an integer, and so are undefined for a NaN or a huge value that the compiler can see.
                if is_portable {
                    let (abs, least_whole) = (
                        self.c_math("fabs", kind),
                        if kind == ScalarKind::F32 { "8388608.0f" } else { "4503599627370496.0" },
                    );
                    self.define(t, name, kind, one, &format!("return {abs}(a) < {least_whole} ? {function}(a) : a;"))
                } else {
                    function
                }
            }
            // OpenCL has a faster, rougher form of these.
            Sqrt | Exp | Exp2 | Ln | Log2 | Log10 | Sin | Cos | Tan => {
                let function = self.c_math(if intrinsic == Ln { "log" } else { name }, kind);
                let is_rough = self.program.needs.fast_math && kind == ScalarKind::F32 && !self.is_cuda();
                self.never_folded(if is_rough { format!("native_{function}") } else { function }, kind, &["a"])
            }
            Abs => self.c_math("fabs", kind),
            MulAdd => self.c_math("fma", kind),
            Copysign => self.c_math(name, kind),
            Powf => self.never_folded(self.c_math("pow", kind), kind, &["a", "b"]),
            Hypot | Atan2 => self.never_folded(self.c_math(name, kind), kind, &["a", "b"]),
            ExpM1 => self.never_folded(self.c_math("expm1", kind), kind, &["a"]),
            Ln1p => self.never_folded(self.c_math("log1p", kind), kind, &["a"]),
            Cbrt | Asin | Acos | Atan | Sinh | Cosh | Tanh | Asinh | Acosh | Atanh => {
                self.never_folded(self.c_math(name, kind), kind, &["a"])
            }
        }
    }

    /// PoCL's functions convert to integers with no check, which is undefined where its compiler sees an extreme constant: it
    /// makes `exp(NAN)` zero. So on a CPU each argument is hidden.
    pub(in crate::emit) fn never_folded(&mut self, function: String, kind: ScalarKind, parameters: &[&str]) -> String {
        if !self.target.has(Features::CPU_CORES) || self.is_cuda() {
            return function;
        }
        let (t, hidden) = (kind.name(), self.hidden(kind));
        let list =
            |each: &dyn Fn(&str) -> String| parameters.iter().map(|name| each(name)).collect::<Vec<_>>().join(", ");
        let arguments = list(&|name| format!("{hidden}({name})"));
        let (name, declared) = (format!("unfolded_{function}"), list(&|name| format!("{t} {name}")));
        self.define(t, &name, kind, &declared, &format!("return {function}({arguments});"))
    }
}
