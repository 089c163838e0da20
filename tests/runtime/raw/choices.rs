//! Choices that LLVM gets wrong in a raw source unless the backend steers it clear.

use super::{is_cuda, kernel_of, portable};
use crate::support::checks::ensure_same;
use crate::support::skip_unless;
use ambidex::prelude::*;
use anyhow::{Context, Result, ensure};

cases![
    between_a_number_and_some_of_its_bits,
    between_vectors,
    between_vectors_that_a_built_in_takes,
    by_comparing_wide_vectors,
    between_zeros_of_f32,
    between_zeros_of_f64,
    a_source_that_is_built_again_keeps_its_lines_and_parameters,
    beside_built_in_functions,
    beside_a_helper_of_wide_vectors,
];

const LEN: usize = 1024;

/// How `x` and `y` are joined in C and in Rust.
type Join = (&'static str, fn(u32, u32) -> u32);

const JOINS: [Join; 5] = [
    ("(x & 15u) | (y & ~15u)", |x, y| (x & 15) | (y & !15)),
    ("(x & 15u) ^ (y >> 4 << 4)", |x, y| (x & 15) | (y & !15)),
    ("x ^ ((x ^ y) & 0xff10u)", |x, y| x ^ ((x ^ y) & 0xff10)),
    ("x % 32u + y / 32u * 32u", |x, y| x % 32 + y / 32 * 32),
    ("(x < top) == (y < top) ? y : y + top", |x, y| (x & 1 << 31) | (y & !(1 << 31))),
];

/// The kernel does its `BODY` for every `i`. Each choice is built alone, as one cure would cover a whole source.
fn check_joins(device: &Device, ty: &str, walk: &str, grids: &[Grid]) -> Result<()> {
    let (stream, mut rng) = (device.stream()?, fastrand::Rng::with_seed(1));
    let [x, y] = [(); 2].map(|()| Vec::from_iter((0..LEN).map(|_| rng.u32(..))));
    let (xs, ys) = (stream.upload(&x)?, stream.upload(&y)?);
    for (joined, join) in JOINS {
        for (kept, name) in ["x", "y"].into_iter().enumerate() {
            let source = portable(&format!(
                "#define BODY {{ {ty} x = xs[i] * 3u, y = ys[i] * 5u, top = 1u << 31; out[i] = x > y ? ({joined}) : {name}; }}
                 KERNEL run(GLOBAL {ty}* __restrict__ xs, GLOBAL {ty}* __restrict__ ys, GLOBAL {ty}* __restrict__ out)
                 {{ {walk} }}"
            ));
            let expected = Vec::from_iter(x.iter().zip(&y).map(|(x, y)| {
                let both @ [x, y] = [x.wrapping_mul(3), y.wrapping_mul(5)];
                if x > y { join(x, y) } else { both[kept] }
            }));
            let kernel = kernel_of(device, &source, "run")?;
            for grid in grids {
                let mut out = device.zeros::<u32>(LEN)?;
                // SAFETY: each walk stays within the buffers, and no two threads write one result.
                unsafe { stream.launch_raw(*grid, &kernel, (&xs, &ys, &mut out)) }?;
                ensure_same(&stream.download(&out)?, &expected)
                    .with_context(|| format!("{joined} or {name}: {walk}"))?;
            }
        }
    }
    Ok(())
}

fn between_a_number_and_some_of_its_bits(device: &Device) -> Result<()> {
    let across_threads = [8, 256].map(|group| Grid::groups(LEN / group, group));
    check_joins(device, "unsigned", "int i = INDEX; BODY", &across_threads)?;
    check_joins(device, "unsigned", &format!("for (int i = 0; i < {LEN}; i++) BODY"), &[Grid::groups(1, 1)])?;
    // PoCL makes vector code of this only when it compiles for one size of group.
    let threads = if is_cuda(device) { "gridDim.x * blockDim.x" } else { "get_global_size(0)" };
    let strided = format!("for (int i = INDEX; i < {LEN}; i += {threads}) BODY");
    check_joins(device, "unsigned", &strided, &[Grid::groups(2, 8)])
}

fn between_vectors(device: &Device) -> Result<()> {
    skip_unless(!is_cuda(device), "CUDA C has no operators for vectors")?;
    check_joins(device, "uint8", "int i = INDEX; BODY", &[Grid::groups(LEN / 8 / 64, 64)])
}

/// PoCL's built-in functions for these need AVX-512, where it has that.
fn between_vectors_that_a_built_in_takes(device: &Device) -> Result<()> {
    skip_unless(!is_cuda(device), "CUDA C has no operators for vectors")?;
    match check_joins(
        device,
        "uint16",
        "int i = INDEX; BODY out[i] = max(out[i], (uint16)0);",
        &[Grid::groups(1, LEN / 16)],
    ) {
        Err(error) if error.to_string().contains("POCL_KERNELLIB_NAME") => {
            ensure!(device.info().name().contains("avx512"), "{error}");
            Ok(())
        }
        outcome => outcome,
    }
}

fn beside_built_in_functions(device: &Device) -> Result<()> {
    skip_unless(!is_cuda(device), "CUDA C has no `async_work_group_copy`")?;
    let walk = "local unsigned tile[64]; int i = INDEX; BODY barrier(CLK_GLOBAL_MEM_FENCE);
        event_t copied = async_work_group_copy(tile, out + 64 * get_group_id(0), 64, 0);
        wait_group_events(1, &copied); barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE); out[i] = tile[i % 64];";
    let walks = [walk, "int i = INDEX; BODY out[i] = max(out[i], (unsigned)sqrt((float)(i / 4096)));"];
    walks.into_iter().try_for_each(|walk| check_joins(device, "unsigned", walk, &[Grid::groups(LEN / 64, 64)]))
}

/// Such a vector is passed in other registers without AVX-512, so the helper and its caller must agree.
fn beside_a_helper_of_wide_vectors(device: &Device) -> Result<()> {
    skip_unless(!is_cuda(device), "CUDA C has no operators for vectors")?;
    let walk = "uint16 same(uint16, uint); int i = INDEX; BODY out[i] = same(same(out[i], i), i); }
        __attribute__((noinline)) uint16 same(uint16 x, uint i) { return x + min(i / 4096, 1u);";
    check_joins(device, "uint16", walk, &[Grid::groups(1, LEN / 16)])
}

fn by_comparing_wide_vectors(device: &Device) -> Result<()> {
    fn check<T: Element + From<i8> + Into<f64>>(device: &Device, ty: &str, flags: &str) -> Result<()> {
        let source = format!(
            "KERNEL run(GLOBAL {ty}* x) {{ x[INDEX] = x[INDEX] > 0 ? x[INDEX] : x[INDEX] == -2 ? ({ty})5 : 0; }}"
        );
        let (kernel, stream) = (kernel_of(device, &portable(&source).option(flags), "run")?, device.stream()?);
        let mut x = stream.upload(&Vec::from_iter((-8..8).map(T::from)))?;
        // SAFETY: the one thread has a vector of up to 16 numbers.
        unsafe { stream.launch_raw(1, &kernel, (&mut x,)) }?;
        let first_half = Vec::from_iter(stream.download(&x)?.into_iter().take(8).map(Into::<f64>::into));
        ensure_same(&first_half, &[0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 5.0, 0.0]).with_context(|| format!("{ty} {flags}"))
    }
    skip_unless(!is_cuda(device), "CUDA C has no operators for vectors")?;
    for flags in ["", "-O0"] {
        check::<f32>(device, "float16", flags)?;
        if device.info().capabilities().f64 {
            check::<f64>(device, "double8", flags)?;
            check::<f64>(device, "double16", flags)?;
        }
    }
    Ok(())
}

fn check_zeros<T: Element + From<f32> + Into<f64>>(device: &Device, ty: &str) -> Result<()> {
    let (stream, given) = (device.stream()?, [0.0_f32, -0.0, 1.0, -1.0, -0.0]);
    let bits = |numbers: &[T]| Vec::from_iter(numbers.iter().map(|&x| Into::<f64>::into(x).to_bits()));
    let in_vectors = format!("(({ty}4)x < 0 ? -({ty}4)0 : ({ty}4)x).z");
    let clamped = [0.0, -0.0, 1.0, -0.0];
    let choices = [
        ("x < zero ? -zero : x", clamped),
        ("at_least(x, -zero)", clamped),
        ("x < -zero ? zero : x", [0.0, -0.0, 1.0, 0.0]),
        ("-x > zero ? zero : x", [0.0, -0.0, 1.0, 0.0]),
        ("less_if_positive(all[4], x)", [-0.0, 0.0, -1.0, -0.0]),
    ];
    for (choice, expected) in choices.into_iter().chain((!is_cuda(device)).then_some((&*in_vectors, clamped))) {
        let source = portable(&format!(
            "HELPER {ty} at_least({ty} x, {ty} least) {{ return x < least ? least : x; }}
             HELPER {ty} less_if_positive({ty} y, {ty} x) {{ if (x >= 0) y -= x; return y; }}
             KERNEL run(GLOBAL {ty}* all) {{ {ty} x = all[INDEX], zero = 0; all[INDEX] = {choice}; }}"
        ));
        let (kernel, mut all) = (kernel_of(device, &source, "run")?, stream.upload(&given.map(T::from))?);
        // SAFETY: each thread writes its own number, and none the last.
        unsafe { stream.launch_raw(Grid::groups(1, expected.len()), &kernel, (&mut all,)) }?;
        ensure_same(&bits(&stream.download(&all)?[..expected.len()]), &bits(&expected.map(T::from)))
            .context(choice.to_owned())?;
    }
    Ok(())
}

fn between_zeros_of_f32(device: &Device) -> Result<()> {
    check_zeros::<f32>(device, "float")
}

fn between_zeros_of_f64(device: &Device) -> Result<()> {
    skip_unless(device.info().capabilities().f64, "it has no f64")?;
    check_zeros::<f64>(device, "double")
}

fn a_source_that_is_built_again_keeps_its_lines_and_parameters(device: &Device) -> Result<()> {
    let source = portable("KERNEL run(GLOBAL float* x) { x[0] = x[0] < 0 ? -0.0f : x[0]; x[1] = __LINE__; }");
    let (kernel, stream) = (kernel_of(device, &source, "run")?, device.stream()?);
    let mut x = device.zeros::<f32>(2)?;
    // SAFETY: the kernel writes two floats, and the second launch is refused.
    unsafe {
        stream.launch_raw(1, &kernel, (&mut x,))?;
        ensure!(stream.launch_raw(1, &kernel, (1_u8,)).is_err(), "a byte was taken for a pointer");
    }
    ensure_same(&stream.download(&x)?, &[0.0, 2.0])
}
