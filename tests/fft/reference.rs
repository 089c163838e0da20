//! NumPy's transforms, made of `rustfft`'s.

use crate::transforms::{Kind, Problem};
use ambidex::Complex;
use rustfft::{FftDirection, FftNum, FftPlanner};

fn along<T: FftNum>(x: &mut [Complex<T>], shape: &[usize], axis: usize, direction: FftDirection) {
    let (len, stride) = (shape[axis], shape[axis + 1..].iter().product::<usize>());
    let fft = FftPlanner::new().plan_fft(len, direction);
    let divisor = T::from_usize(if direction == FftDirection::Inverse { len } else { 1 }).expect("it is a float");
    for slab in x.chunks_mut(len * stride) {
        for column in 0..stride {
            let mut line: Vec<_> = slab[column..].iter().step_by(stride).copied().collect();
            fft.process(&mut line);
            slab[column..].iter_mut().step_by(stride).zip(line).for_each(|(x, value)| *x = value / divisor);
        }
    }
}

pub fn transform<T: FftNum>(problem: Problem, input: &[T]) -> Vec<T> {
    let (Problem { kind, shape, .. }, width) = (problem, problem.width());
    let (last, kept) = (shape.len() - 1, width / 2 + 1);
    let mut x: Vec<_> = match kind {
        Kind::ForwardReal => input.iter().map(|&re| Complex::new(re, T::zero())).collect(),
        _ => input.chunks(2).map(|pair| Complex::new(pair[0], pair[1])).collect(),
    };
    if kind == Kind::InverseReal {
        let half_shape = [&shape[..last], &[kept]].concat();
        (0..last).for_each(|axis| along(&mut x, &half_shape, axis, FftDirection::Inverse));
        let mirrored = |row: &[Complex<T>], k: usize| if k < kept { row[k] } else { row[width - k].conj() };
        x = x.chunks(kept).flat_map(|row| (0..width).map(move |k| mirrored(row, k))).collect();
        along(&mut x, shape, last, FftDirection::Inverse);
        return x.iter().map(|z| z.re).collect();
    }
    let direction = if kind == Kind::Inverse { FftDirection::Inverse } else { FftDirection::Forward };
    (0..=last).for_each(|axis| along(&mut x, shape, axis, direction));
    let kept = if kind == Kind::ForwardReal { kept } else { width };
    x.chunks(width).flat_map(|row| &row[..kept]).flat_map(|z| [z.re, z.im]).collect()
}
