//! Elements cross into C unchanged, and arguments that do not fit are refused by name.

use super::{is_cuda, kernel_of, portable};
use crate::support::checks::{ensure_all, ensure_refused, ensure_same};
use crate::support::{harness::Skip, spy::Rig};
use ambidex::{c_declaration, prelude::*};
use anyhow::{Result, ensure};

cases![
    an_element_has_a_c_declaration,
    a_value_of_the_wrong_type,
    the_wrong_number_of_arguments,
    a_value_for_a_pointer_and_the_reverse,
    a_struct_or_typedef_of_the_wrong_size,
    a_kernel_without_parameters_beside_one_with,
    an_argument_that_only_the_driver_refuses,
    nothing_passes_for_an_image_or_a_sampler,
    another_devices_buffer_or_kernel,
];

#[derive(Clone, Copy, Debug, PartialEq, Element)]
#[repr(u8)]
enum Color {
    White,
    Black,
}

#[derive(Clone, Copy, Debug, PartialEq, Element)]
#[repr(C)]
struct Pair<T>(u8, T);

#[derive(Clone, Copy, Debug, PartialEq, Element)]
#[repr(C, align(16))]
struct Node {
    visited: bool,
    cost: i64,
    color: Color,
    edges: [[u16; 3]; 2],
    class: Pair<f32>,
    small: Pair<i8>,
}

fn an_element_has_a_c_declaration(device: &Device) -> Result<()> {
    let text = r#"
        #include "pair.h"
        #include "node.h"
        #include "color.h"
        KERNEL relax(GLOBAL Node* nodes, Node from, Color color) {
            Node node = from;
            node.visited = !from.visited;
            node.cost += INDEX;
            node.color = color;
            node.edges[1][2] = from.edges[0][1];
            node.class_._1 *= from.small._1;
            nodes[INDEX] = node;
        }"#;
    let source = portable(text).header("node.h", c_declaration::<Node>()).header("color.h", c_declaration::<Color>());
    let kernel = kernel_of(device, &source.header("pair.h", c_declaration::<[Pair<f32>; 2]>()), "relax")?;
    let (stream, mut nodes) = (device.stream()?, device.zeros::<Node>(2)?);
    let (edges, class, small) = ([[1, 2, 3], [4, 5, 6]], Pair(7, 1.5), Pair(8, -2));
    let from = Node { visited: false, cost: -(1 << 40), color: Color::White, edges, class, small };
    // SAFETY: each thread writes one valid node.
    unsafe { stream.launch_raw(2, &kernel, (&mut nodes, from, Color::Black)) }?;
    let to = Node { visited: true, color: Color::Black, edges: [[1, 2, 3], [4, 5, 2]], class: Pair(7, -3.0), ..from };
    ensure_same(&stream.download(&nodes)?, &[to, Node { cost: to.cost + 1, ..to }])
}

fn scale(device: &Device) -> Result<(Stream, RawKernel, Buffer<f32>)> {
    let source = portable(
        "KERNEL scale(GLOBAL float* data, float factor, int count) { if (INDEX < count) data[INDEX] *= factor; }",
    );
    let (kernel, stream) = (kernel_of(device, &source, "scale")?, device.stream()?);
    let data = stream.upload(&[1.0; 4])?;
    Ok((stream, kernel, data))
}

fn a_value_of_the_wrong_type(device: &Device) -> Result<()> {
    let (stream, kernel, mut data) = scale(device)?;
    // SAFETY: the last launch fits the kernel, and the others are refused.
    unsafe {
        ensure_refused(
            stream.launch_raw(4, &kernel, (&mut data, 2.0_f64, 4)),
            &[&"scale", &"factor", &"float", &"f64"],
        )?;
        ensure_refused(stream.launch_raw(4, &kernel, (&mut data, 2_i32, 4)), &[&"factor", &"float", &"i32"])?;
        ensure_refused(stream.launch_raw(4, &kernel, (&mut data, 2.0_f32, 4_usize)), &[&"count", &"int", &"usize"])?;
        stream.launch_raw(4, &kernel, (&mut data, 2.0_f32, 4_u32))?;
    }
    ensure_all(&stream.download(&data)?, 2.0)
}

fn the_wrong_number_of_arguments(device: &Device) -> Result<()> {
    let (stream, kernel, mut data) = scale(device)?;
    // SAFETY: the first launch fits the kernel, and the others are refused.
    unsafe {
        // OpenCL would use this launch's arguments for any that a later one leaves out.
        stream.launch_raw(4, &kernel, (&mut data, 2.0_f32, 4))?;
        ensure_refused(stream.launch_raw(4, &kernel, (&mut data, 2.0_f32)), &[&"none for parameter 3 (`count`)"])?;
        ensure_refused(stream.launch_raw(4, &kernel, (&mut data, 4)), &[&"parameter 2 (`factor`)"])?;
        ensure_refused(stream.launch_raw(4, &kernel, (&mut data, 2.0_f32, 4, 5)), &[&"takes 3", &"given 4"])?;
        ensure_refused(stream.launch_raw(0, &kernel, ()), &[&"data"])?;
    }
    ensure_all(&stream.download(&data)?, 2.0)
}

fn a_value_for_a_pointer_and_the_reverse(device: &Device) -> Result<()> {
    let ((stream, kernel, mut data), other) = (scale(device)?, device.zeros::<f32>(1)?);
    // SAFETY: every launch is refused.
    unsafe {
        ensure_refused(stream.launch_raw(4, &kernel, (8_u64, 2.0_f32, 4)), &[&"data", &"buffer", &"u64"])?;
        ensure_refused(stream.launch_raw(4, &kernel, (&mut data, &other, 4)), &[&"factor", &"buffer"])?;
        let expected = if is_cuda(device) { "given 2" } else { "Local" };
        ensure_refused(stream.launch_raw(4, &kernel, (Local::<f32>::new(4), 2.0_f32, 4)), &[&"data", &expected])
    }
}

fn a_struct_or_typedef_of_the_wrong_size(device: &Device) -> Result<()> {
    let text = "typedef float real; typedef struct { int a, b, c; } Triple;
        KERNEL sum(GLOBAL real* out, real base, Triple triple, float2 two) { *out = base + triple.c + two.y; }";
    let (kernel, stream, mut out) =
        (kernel_of(device, &portable(text), "sum")?, device.stream()?, device.zeros::<f32>(1)?);
    let two = [0.0_f32, 4.0];
    // SAFETY: the last launch fits the kernel, and the others are refused.
    unsafe {
        ensure_refused(stream.launch_raw(1, &kernel, (&mut out, 1.0_f64, [2; 3], two)), &[&"base", &4, &8])?;
        ensure_refused(stream.launch_raw(1, &kernel, (&mut out, 1.0_f32, [2; 2], two)), &[&"triple", &12, &8])?;
        ensure_refused(stream.launch_raw(1, &kernel, (&mut out, 1.0_f32, [2; 3], 4.0_f32)), &[&"two", &8, &4])?;
        stream.launch_raw(1, &kernel, (&mut out, 1.0_f32, [2; 3], two))?;
    }
    ensure_all(&stream.download(&out)?, 7.0)
}

fn a_kernel_without_parameters_beside_one_with(device: &Device) -> Result<()> {
    let source = portable("KERNEL idle() {} KERNEL store(GLOBAL float* out, float value) { *out = value; }");
    let (idle, store) = (kernel_of(device, &source, "idle")?, kernel_of(device, &source, "store")?);
    let (stream, mut out) = (device.stream()?, device.zeros::<f32>(1)?);
    // SAFETY: the first two launches are refused, and the others fit their kernels.
    unsafe {
        ensure_refused(stream.launch_raw(1, &store, (&mut out,)), &[&"store", &"value"])?;
        ensure_refused(stream.launch_raw(1, &store, (&mut out, 2.0_f64)), &[&"store", &"value", &"f64"])?;
        stream.launch_raw(1, &idle, ())?;
        stream.launch_raw(1, &store, (&mut out, 2.0_f32))?;
    }
    ensure_all(&stream.download(&out)?, 2.0)
}

fn an_argument_that_only_the_driver_refuses(device: &Device) -> Result<()> {
    ensure!(!is_cuda(device), Skip("CUDA's driver checks no argument".into()));
    let (device, spy) = Rig::new(device)?.open()?;
    spy.ledger().hides_parameters = true;
    let (stream, kernel, mut data) = scale(&device)?;
    // SAFETY: the launch is refused.
    let outcome = unsafe { stream.launch_raw(4, &kernel, (&mut data, 2.0_f64, 4)) };
    ensure_refused(outcome, &[&"scale", &"parameter 2 (`factor`)", &"f64", &"CL_INVALID_ARG_SIZE"])
}

fn nothing_passes_for_an_image_or_a_sampler(device: &Device) -> Result<()> {
    ensure!(!is_cuda(device), Skip("CUDA C has neither".into()));
    let source = Source::new().opencl("kernel void a(read_only image2d_t picture) {} kernel void b(sampler_t how) {}");
    let (a, b) = (kernel_of(device, &source, "a")?, kernel_of(device, &source, "b")?);
    let (stream, pixels) = (device.stream()?, device.zeros::<f32>(4)?);
    // SAFETY: every launch is refused.
    unsafe {
        ensure_refused(stream.launch_raw(1, &a, (&pixels,)), &[&"picture", &"image2d_t"])?;
        ensure_refused(stream.launch_raw(1, &b, (1_u64,)), &[&"how", &"sampler_t"])
    }
}

fn another_devices_buffer_or_kernel(device: &Device) -> Result<()> {
    let (stream, kernel, _) = scale(device)?;
    let host = Device::open("host")?;
    let mut foreign = host.zeros::<f32>(4)?;
    // SAFETY: every launch is refused.
    unsafe {
        ensure_refused(host.stream()?.launch_raw(4, &kernel, (&mut foreign, 2.0_f32, 4)), &[&"scale", &"host"])?;
        ensure_refused(stream.launch_raw(4, &kernel, (&mut foreign, 2.0_f32, 4)), &[&"parameter 1", &"host"])
    }
}
