//! The two steps that need a whole row. A group takes each, and its threads share the columns.

use ambidex::math;
use ambidex::prelude::*;

pub const GROUP: usize = 32;

/// From this thread's first element to the end of its row.
#[device]
fn own_share(thread: Thread, width: usize) -> std::ops::Range<usize> {
    thread.group_index() * width + thread.local_index()..(thread.group_index() + 1) * width
}

/// Gives each row a mean of 0 and a variance of 1.
#[kernel(group = GROUP)]
pub fn layer_norm(thread: Thread, x: &[bf16], width: usize, y: &mut [bf16]) {
    let own = own_share(thread, width);
    let mean = thread.group_sum(own.clone().step_by(GROUP).map(|at| x[at].to_f32()).sum::<f32>()) / width as f32;
    let centred = |at: usize| x[at].to_f32() - mean;
    let variance =
        thread.group_sum(own.clone().step_by(GROUP).map(|at| centred(at) * centred(at)).sum::<f32>()) / width as f32;
    for at in own.step_by(GROUP) {
        y[at] = bf16::from_f32(centred(at) / (variance + 1e-5).sqrt());
    }
}

#[kernel(group = GROUP)]
pub fn softmax(thread: Thread, scores: &[f32], width: usize, weights: &mut [bf16]) {
    let own = own_share(thread, width);
    let greatest = thread.group_max(own.clone().step_by(GROUP).fold(f32::MIN, |most, at| most.max(scores[at])));
    let weight = |at: usize| math::exp(scores[at] - greatest);
    let total = thread.group_sum(own.clone().step_by(GROUP).map(weight).sum::<f32>());
    for at in own.step_by(GROUP) {
        weights[at] = bf16::from_f32(weight(at) / total);
    }
}
