//! The text that steers a raw source round its driver's defects. The emitter does that for Rust kernels.

use super::device::ClContext;
use crate::CompileOptions;

/// PoCL 7.1 leaves out the code around a `get_num_groups` whose axis becomes a constant only as a loop is unrolled.
const GROUP_COUNTS_BY_TABLE: &str = "__attribute__((unused)) static size_t _ambidex_num_groups(uint axis) {
    size_t counts[] = {get_num_groups(0), get_num_groups(1), get_num_groups(2), 1};
    return counts[min(axis, 3u)];
}
#undef get_num_groups
#define get_num_groups _ambidex_num_groups
";

/// Intel's compiler for CPUs reorders a loop's float arithmetic unasked, unless that may trap.
const FLOATS_IN_ORDER: &str = "#ifndef __FAST_RELAXED_MATH__
#pragma clang fp exceptions(maytrap)
#endif
";

/// With AVX-512, Intel's `fmod` of tiny numbers can be as large as the divisor where it should be zero.
const REMAINDERS_IN_RANGE: &str = r"#define fmod(a, b) __extension__({ __auto_type _divisor = (b); \
    __auto_type _rest = fmod(a, _divisor); fabs(_rest) == fabs((__typeof__(_rest))_divisor) ? _rest * 0 : _rest; })
";

/// A helper that is marked `used` can abort PoCL and Mesa, and Oclgrind refuses it. Nothing outside a program could call it.
const NOTHING_KEPT: &str = "#define used __unused__\n#define __used__ __unused__\n";

/// PoCL's math functions are undefined where its compiler sees an extreme constant: `exp(is_missing ? NAN : x)` can be zero.
/// This joins a number of any type with a zero that is known only at run time.
const HIDDEN: &str = r"#define _AMBIDEX_HIDDEN(x) __extension__({ __auto_type _value = (x); \
    uint _axes = get_work_dim(), _words[(sizeof _value + 3) / 4] = {0}; \
    __builtin_memcpy(_words, &_value, sizeof _value); \
    for (uint _at = 0; _at < sizeof _words / 4; _at++) _words[_at] ^= (_axes - 1) * (_axes - 2) * (_axes - 3); \
    __builtin_memcpy(&_value, _words, sizeof _value); _value; })
";

/// PoCL's math functions, after their parameters and the arguments to give them.
const MATH: [(&str, &str, &str); 3] = [
    (
        "a",
        "_AMBIDEX_HIDDEN(a)",
        "acos acosh acospi asin asinh asinpi atan atanh atanpi cbrt ceil cos cosh cospi erf erfc exp exp2 exp10 expm1 \
         floor lgamma log log2 log10 log1p rint round sin sinh sinpi tan tanh tanpi tgamma trunc \
         half_cos half_exp half_exp2 half_exp10 half_log half_log2 half_log10 half_sin half_tan \
         native_cos native_exp native_exp2 native_exp10 native_log native_log2 native_log10 native_sin native_tan",
    ),
    (
        "a, b",
        "_AMBIDEX_HIDDEN(a), _AMBIDEX_HIDDEN(b)",
        "atan2 atan2pi fmod hypot ldexp pow pown powr remainder rootn half_powr native_powr",
    ),
    ("a, b", "_AMBIDEX_HIDDEN(a), b", "fract frexp lgamma_r modf sincos"),
];

/// The macros for those that the source names. PoCL has each as a macro for its real name.
fn math_of_hidden_numbers(mentions: impl Fn(&str) -> bool) -> Option<String> {
    let mut macros = String::new();
    for (parameters, arguments, names) in MATH {
        for name in names.split_whitespace().filter(|name| mentions(name)) {
            macros += &format!(
                "#ifdef {name}\n#undef {name}\n#define {name}({parameters}) _cl_{name}({arguments})\n#endif\n"
            );
        }
    }
    (!macros.is_empty()).then(|| format!("{HIDDEN}{macros}"))
}

fn marks_as_used(text: &str) -> bool {
    let lists = text.split("__attribute").skip(1).flat_map(|rest| rest.split([';', '{', '\n']).next());
    lists.flat_map(|list| list.split(['(', ',', ')'])).any(|word| matches!(word.trim(), "used" | "__used__"))
}

/// Each detour goes to its own driver alone, since some others pass over `#line` in their messages.
pub(super) fn of(context: &ClContext, source: &str, options: &CompileOptions) -> String {
    let texts = || options.headers.iter().map(|(_, text)| &**text).chain([source]);
    let mentions = |name: &str| texts().any(|text| text.contains(name));
    let (is_pocl, is_intels_cpu) = (context.device.is_pocls(), context.device.is_intels_cpu());
    let cannot_keep = is_pocl || context.device.is_mesas() || context.device.is_oclgrind();
    let math = is_pocl.then(|| math_of_hidden_numbers(mentions)).flatten();
    let detours = [
        (is_pocl && mentions("get_num_groups")).then_some(GROUP_COUNTS_BY_TABLE),
        math.as_deref(),
        (cannot_keep && texts().any(marks_as_used)).then_some(NOTHING_KEPT),
        is_intels_cpu.then_some(FLOATS_IN_ORDER),
        (is_intels_cpu && mentions("fmod")).then_some(REMAINDERS_IN_RANGE),
    ];
    let preamble: String = detours.into_iter().flatten().collect();
    if preamble.is_empty() { preamble } else { preamble + "#line 1\n" }
}
