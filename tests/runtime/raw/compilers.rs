//! Raw sources that a vendor's compiler gets wrong unless the backend steers it clear.

use super::{is_cuda, kernel_of, needs_compiler, portable};
use crate::support::checks::{ensure_all, ensure_refused, ensure_same};
use crate::support::skip_unless;
use ambidex::prelude::*;
use anyhow::Result;

cases![
    loops_add_floats_in_their_order,
    a_copy_reads_the_stores_before_it,
    a_choice_between_a_converted_number_and_a_constant,
    conversions_keep_their_rounding,
    conversions_round_as_they_are_told,
    a_negative_constant_saturates,
    fma_rounds_once_and_keeps_signs,
    math_of_extreme_constants,
    a_tiny_number_leaves_no_remainder_of_itself,
    deep_branches_run_or_are_refused,
    a_short_loop_with_a_break_within_deep_branches,
    built_in_functions_run_unoptimized,
    a_helper_is_marked_as_used,
    a_helper_is_only_inline,
    kernels_share_a_global_variable_or_are_refused,
];

const THREADS: i32 = 8;

/// The body has its index `i`, and `x`, which is the 16 numbers from -5 up.
fn source_of(helpers: &str, body: &str) -> Source {
    portable(&format!("{helpers}\nKERNEL run(GLOBAL const int* x, GLOBAL int* out) {{ int i = INDEX; {body} }}"))
}

/// Each thread must leave in `out[i]` what `expected` gives for `x[i]`.
fn check(device: &Device, helpers: &str, body: &str, expected: impl Fn(i32) -> i32) -> Result<()> {
    let (kernel, stream) = (kernel_of(device, &source_of(helpers, body), "run")?, device.stream()?);
    let (x, mut out) = (stream.upload(&Vec::from_iter(-5..11))?, device.zeros::<i32>(THREADS as usize)?);
    // SAFETY: the bodies stay within `x`, and each thread writes its own result.
    unsafe { stream.launch_raw(out.len(), &kernel, (&x, &mut out)) }?;
    ensure_same(&stream.download(&out)?, &Vec::from_iter((-5..THREADS - 5).map(expected)))
}

fn loops_add_floats_in_their_order(device: &Device) -> Result<()> {
    let source = portable(
        "KERNEL sums(GLOBAL const float* x, int n, GLOBAL float* out) { float a = 0, b = 0, c = 0; int i;
             for (i = 0; i < n; i++) a += x[i];
             i = 0; while (i < n) b += x[i++];
             i = 0; do c += x[i++]; while (i < n);
             out[0] = a; out[1] = b; out[2] = c; }",
    );
    let (kernel, stream, mut out) = (kernel_of(device, &source, "sums")?, device.stream()?, device.zeros::<f32>(3)?);
    // Each one is lost beside the first term, but a sum of several would not be.
    let x = stream.upload(&[&[16_777_216.0_f32][..], &[1.0; 999]].concat())?;
    // SAFETY: the kernel reads that many floats, and writes three.
    unsafe { stream.launch_raw(1, &kernel, (&x, 1000, &mut out)) }?;
    ensure_all(&stream.download(&out)?, 16_777_216.0)
}

fn a_copy_reads_the_stores_before_it(device: &Device) -> Result<()> {
    let types = "typedef struct { int at[4]; } Row; typedef struct { Row at[3]; } Rows;";
    let start = "Rows rows = {0}; Row row = {0}, other; int v[12]; for (int t = 0; t < 12; t++) v[t] = x[t];";
    let fill = "for (int t = 0; t < 4; t++) row.at[t] = v[4 * r + t];";
    for copy in ["rows.at[r] = row;", "other = row; rows.at[r] = other;"] {
        let body =
            format!("{start} for (int r = 0; r < 3; r++) {{ {fill} {copy} }} out[i] = rows.at[i / 4].at[i % 4];");
        check(device, types, &body, |x| x)?;
    }
    Ok(())
}

fn a_choice_between_a_converted_number_and_a_constant(device: &Device) -> Result<()> {
    let types = [("signed char", 0), ("unsigned char", 1 << 8), ("short", 0), ("unsigned short", 1 << 16)];
    for (narrow, wrap) in types {
        for wide in ["int", "float"] {
            let body = format!("{narrow} a = x[i]; {wide} chosen = x[i] < 0 ? a : ({wide})1; out[i] = chosen;");
            check(device, "", &body, |x| if x < 0 { x + wrap } else { 1 })?;
        }
    }
    Ok(())
}

fn conversions_keep_their_rounding(device: &Device) -> Result<()> {
    const EDGE: i64 = 1 << 24;
    let body = format!("long n = x[i] + {EDGE}L; out[i] = (long)(float)n - {EDGE}L;");
    check(device, "", &body, |x| ((i64::from(x) + EDGE) as f32 as i64 - EDGE) as i32)
}

fn conversions_round_as_they_are_told(device: &Device) -> Result<()> {
    skip_unless(!super::is_cuda(device), "CUDA C has no such conversions")?;
    skip_unless(!crate::support::is_oclgrind(device), "Oclgrind's simulator has no rounding upwards")?;
    let body = "int3 up = convert_int3_rtp(convert_float3((char3)(char)x[i]) / 4);
        out[i] = up.z + convert_int_sat(x[i] * 1e10f) / 1000000000;";
    check(device, "", body, |x| (x as f32 / 4.0).ceil() as i32 + 2 * x.signum())
}

fn a_negative_constant_saturates(device: &Device) -> Result<()> {
    skip_unless(!super::is_cuda(device), "CUDA C has no such conversions")?;
    let body =
        "out[i] = x[i] + convert_uint_sat(-40000.7f) + convert_uchar_sat(-129.0f) + (int)convert_ulong_sat(-2.0f)
        + convert_ushort2_sat_rtp((float2)(x[i], -1.5f)).y + convert_uchar_sat(300.0f);";
    check(device, "", body, |x| x + 255)
}

fn fma_rounds_once_and_keeps_signs(device: &Device) -> Result<()> {
    const ULP: f32 = f32::EPSILON;
    let magnitudes =
        [0.0, 1.0, 1.0 + ULP, 1.0 - ULP / 2.0, 1.5, 3.0, ULP / 2.0, 1e-10, 16_777_215.0, f32::MAX, f32::INFINITY];
    let edges = Vec::from_iter(magnitudes.into_iter().flat_map(|edge| [edge, -edge]));
    let (stream, len) = (device.stream()?, edges.len());
    let at = |index: usize| edges[index % len];
    let bits = |x: f32| (!x.is_nan()).then(|| x.to_bits());
    let expected = Vec::from_iter((0..len.pow(3)).map(|i| bits(at(i).mul_add(at(i / len), at(i / len / len)))));
    let (x, mut out) = (stream.upload(&edges)?, device.zeros::<f32>(expected.len())?);
    let in_vectors = (!super::is_cuda(device)).then_some("fma((float3)(1, a, 0), (float3)b, (float3)c).y");
    for call in in_vectors.into_iter().chain(["fma(a, b, c)"]) {
        let source = portable(&format!(
            "KERNEL run(GLOBAL const float* x, GLOBAL float* out) {{ int i = INDEX, n = {len};
                 if (i < n * n * n) {{ float a = x[i % n], b = x[i / n % n], c = x[i / n / n]; out[i] = {call}; }} }}"
        ));
        let kernel = kernel_of(device, &source, "run")?;
        // SAFETY: a thread reads within `x`, and writes its own result.
        unsafe { stream.launch_raw(out.len(), &kernel, (&x, &mut out)) }?;
        ensure_same(&Vec::from_iter(stream.download(&out)?.into_iter().map(bits)), &expected)?;
    }
    Ok(())
}

fn math_of_extreme_constants(device: &Device) -> Result<()> {
    let calls =
        ["exp(v)", "exp2(v)", "tanh(v)", "sin(v)", "floor(v)", "fmod(v, 3.0f)", "pow(3.0f, v)", "exp(NAN + x[i])"];
    for (at, call) in calls.into_iter().enumerate() {
        let body = format!("float v = x[i] < 0 ? NAN : 1.0f; out[i] = isnan({call}) ? 1 : 0;");
        check(device, "", &body, |x| (x < 0 || at == calls.len() - 1).into())?;
    }
    check(device, "", "float round = floor(1e19f) / 1e19f; out[i] = x[i] + round + exp(-INFINITY);", |x| x + 1)
}

fn a_tiny_number_leaves_no_remainder_of_itself(device: &Device) -> Result<()> {
    let body = "float tiny = 1.2e-38f + x[i] * 1e-41f; out[i] = fmod(tiny, -tiny) == 0 && fmod(7.0f + i, 1.0f) == 0;";
    skip_unless(device.info().capabilities().subnormals, "it flushes subnormals")?;
    check(device, "", body, |_| 1)
}

fn a_short_loop_with_a_break_within_deep_branches(device: &Device) -> Result<()> {
    let exits = String::from_iter((100..160).map(|value| format!("if (x[i] == {value}) return; out[i]++;")));
    let counters = [("int j;", "j"), ("signed char j;", "j"), ("float j;", "j"), ("struct { int j; } own;", "own.j")];
    counters.into_iter().try_for_each(|(declaration, j)| {
        let body = format!(
            "{declaration} {exits} for ({j} = 0; {j} < 32; {j}++) {{ if (x[i] + 28 == {j}) break; out[i]++; }}"
        );
        check(device, "", &body, |x| 60 + x + 28)
    })
}

fn deep_branches_run_or_are_refused(device: &Device) -> Result<()> {
    needs_compiler(device)?;
    for count in [60, 200] {
        let each = |statement: &dyn Fn(i32) -> String| String::from_iter((-5..count - 5).rev().map(statement));
        let exits = each(&|value| format!("if (x[i] == {value}) return 2 * {value};"));
        let cases = each(&|value| format!("case {value}: out[i] = 2 * x[{}]; break;", (value + 5) % 16));
        let skips = each(&|value| format!("if (x[i + round] == {value}) {{ out[i] += {value} - round; continue; }}"));
        let deep = [
            (
                format!("HELPER int twice(GLOBAL const int* x, int i) {{ {exits} return 0; }}"),
                "out[i] = twice(x, i);".into(),
            ),
            (String::new(), format!("switch (x[i]) {{ {cases} }}")),
            (String::new(), format!("int round = -1; while (++round < x[7]) {{ {skips} }}")),
        ];
        for (helpers, body) in deep {
            if count as usize > device.info().limits().branch_depth {
                ensure_refused(device.compile(&source_of(&helpers, &body)), &[&"branches nest", &80])?;
            } else {
                check(device, &helpers, &body, |x| 2 * x)?;
            }
        }
        check(device, "", &each(&|value| format!("if (x[i] == {value}) out[i] = 2 * {value};")), |x| 2 * x)?;
    }
    Ok(())
}

fn built_in_functions_run_unoptimized(device: &Device) -> Result<()> {
    needs_compiler(device)?;
    skip_unless(!is_cuda(device), "these are OpenCL's")?;
    let copy = "local int tile[8]; event_t copied = async_work_group_copy(tile, x, 8, 0);
        wait_group_events(1, &copied); barrier(CLK_LOCAL_MEM_FENCE); out[i] = tile[i];";
    let subgroups = "out[i] = x[i];\n#ifdef cl_intel_subgroups\nout[i] *= get_sub_group_local_id() < get_sub_group_size();\n#endif\n";
    // Oclgrind defines the extension's macro, and has no subgroups.
    let subgroups = if crate::support::is_oclgrind(device) { "out[i] = x[i];" } else { subgroups };
    let (stream, given) = (device.stream()?, [1, 2, 3, 4, 5, 6, 7, 8]);
    for (body, flag) in [(copy, "-O0"), (copy, "-cl-opt-disable"), (subgroups, "-O0"), ("out[i] = x[own()];", "-O0")] {
        let kernel =
            kernel_of(device, &source_of("int own(void) { return get_local_id(0); }", body).option(flag), "run")?;
        let (x, mut out) = (stream.upload(&given)?, device.zeros::<i32>(given.len())?);
        // SAFETY: one group reads eight numbers, and each thread writes its own result.
        unsafe { stream.launch_raw(Grid::groups(1, given.len()), &kernel, (&x, &mut out)) }?;
        ensure_same(&stream.download(&out)?, &given)?;
    }
    Ok(())
}

fn a_helper_is_marked_as_used(device: &Device) -> Result<()> {
    let helper = "__attribute__((noinline, used)) HELPER int own(void) { int used = INDEX; return used; }";
    check(device, helper, "out[i] = x[own()];", |x| x)
}

/// By C's rules it has no definition to call where it is not inlined.
fn a_helper_is_only_inline(device: &Device) -> Result<()> {
    check(device, "inline HELPER int twice(int x) { return 2 * x; }", "out[i] = twice(x[i]);", |x| 2 * x)
}

fn kernels_share_a_global_variable_or_are_refused(device: &Device) -> Result<()> {
    needs_compiler(device)?;
    skip_unless(!is_cuda(device), "the option is OpenCL's")?;
    skip_unless(device.compile(&source_of("", "").option("-cl-std=CL2.0")).is_ok(), "it has no OpenCL C 2.0")?;
    let source = source_of("global int kept = 9; KERNEL keep(int value) { kept = value; }", "out[0] = kept;");
    let module = match device.compile(&source.option("-cl-std=CL2.0")) {
        Ok(module) => module,
        refused => return ensure_refused(refused, &[&"variable"]),
    };
    let (stream, x, mut out) = (device.stream()?, device.zeros::<i32>(1)?, device.zeros::<i32>(1)?);
    // SAFETY: each launch has one thread, and the second writes one number.
    unsafe {
        stream.launch_raw(1, &module.kernel("keep")?, (5,))?;
        stream.launch_raw(1, &module.kernel("run")?, (&x, &mut out))?;
    }
    ensure_all(&stream.download(&out)?, 5)
}
