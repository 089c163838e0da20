use ambidex::prelude::*;

fn plain(x: f32) -> f32 {
    x
}

fn run(stream: &Stream, x: &Slice<f32>, y: &mut Slice<f32>, table: Vec<f32>, scale: &f32) {
    _ = ops::map(stream, x, y, |x: f32| x * 2.0);
    _ = ops::compact(stream, x, y, |x: f32| x > 0.0);
    _ = ops::reduce(stream, x, |a: f32, b: f32| a + b);
    _ = ops::update(stream, y, device_fn!(|y| y));
    _ = ops::update(stream, y, device_fn!(|y: f64| y));
    _ = ops::update(stream, y, device_fn!(|y: f32| plain(y)));
    _ = ops::update(stream, y, device_fn!(|y: f32| y * *scale));
    _ = ops::map(stream, 0..3, y, device_fn!(|i: usize| table[i]));
}

fn change(stream: &Stream, y: &mut Slice<f32>, mut count: f32) {
    _ = ops::update(stream, y, device_fn!(|y: f32| {
        count += y;
        count
    }));
}

fn main() {}
