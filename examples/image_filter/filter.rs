//! A Gaussian filter, as a product in the frequency domain.

use crate::picture::Picture;
use ambidex::prelude::*;
use ambidex::{Complex, math};
use std::iter::successors;

#[derive(Clone, Copy)]
pub struct Filter {
    pub radius: f32,
    /// How many times to add what the blur would take away. So -1 blurs.
    pub sharpness: f32,
}

impl Filter {
    /// Gives the filtered picture, and its spectrum.
    pub fn apply(self, stream: &Stream, mut picture: Picture) -> ambidex::Result<(Picture, Picture)> {
        // A transform wraps round, so each edge goes on until the other is out of the Gaussian's reach.
        let (shape @ [height, width, channels], margin) = (picture.shape(), (5.0 * self.radius).ceil() as usize);
        let [rows, columns] = [height, width].map(|side| fast_length(side + 2 * margin));
        let (planes_shape, spectra_shape) = ([channels, rows, columns], [channels, rows, columns / 2 + 1]);
        let (device, fft) = (stream.device(), ops::Fft::new([rows, columns]).batch(channels));
        let (mut pixels, mut magnitudes) = (stream.upload(&picture.samples)?, device.zeros(height * width)?);
        let mut planes = device.zeros(planes_shape.iter().product())?;
        let (down, across) = (self.gains(stream, rows, margin)?, self.gains(stream, columns, margin)?);
        let mut spectra = device.zeros(spectra_shape.iter().product())?;

        stream.launch([columns, rows, channels], pad(pixels.array(shape)?, margin, planes.array_mut(planes_shape)?))?;
        fft.forward_real(stream, &planes, &mut spectra)?;
        stream.launch(
            [columns / 2 + 1, rows, channels],
            weigh(self.sharpness, &down, &across, spectra.array_mut(spectra_shape)?),
        )?;
        fft.inverse_real(stream, &spectra, &mut planes)?;
        stream
            .launch([width, height, channels], crop(planes.array(planes_shape)?, margin, pixels.array_mut(shape)?))?;
        stream.launch(
            [width, height],
            draw(spectra.array(spectra_shape)?, columns, magnitudes.array_mut([height, width])?),
        )?;

        picture.samples = stream.download(&pixels)?;
        Ok((picture, Picture::new([height, width], png::ColorType::Grayscale, stream.download(&magnitudes)?)))
    }

    /// The spectrum of the Gaussian's samples along one axis. That of the curve itself would make a narrow blur ring.
    fn gains(self, stream: &Stream, len: usize, margin: usize) -> ambidex::Result<Buffer<Complex<f32>>> {
        let tap = |at: usize| match at.min(len - at) {
            0 => 1.0,
            distance if distance <= margin => {
                math::exp(-0.5 * (distance as f32 / self.radius) * (distance as f32 / self.radius))
            }
            _ => 0.0,
        };
        let total: f32 = (0..len).map(tap).sum();
        let mut gains = stream.upload(&(0..len).map(|at| Complex::from(tap(at) / total)).collect::<Vec<_>>())?;
        ops::Fft::new([len]).forward(stream, &mut gains).map(|()| gains)
    }
}

/// The next even product of 2, 3 and 5.
fn fast_length(least: usize) -> usize {
    let without =
        |len: usize, prime: usize| successors(Some(len), |len| len.is_multiple_of(prime).then(|| len / prime)).last();
    let is_fast = |&len: &usize| [2, 3, 5].into_iter().try_fold(len, without) == Some(1);
    (least.next_multiple_of(2)..).step_by(2).find(is_fast).expect("a power of two is one")
}

/// Opacity is the last of two channels or of four.
#[device]
fn colours(channels: usize) -> usize {
    if channels.is_multiple_of(2) { channels - 1 } else { channels }
}

/// Colours are weighted by their opacity, so that hidden ones do not bleed.
#[kernel]
fn pad(thread: Thread, pixels: ArrayView<f32, 3>, margin: usize, mut planes: ArrayViewMut<f32, 3>) {
    let ([height, width, channels], channel) = (pixels.shape(), thread.z());
    let (y, x) = (thread.y().saturating_sub(margin).min(height - 1), thread.x().saturating_sub(margin).min(width - 1));
    let is_weighted = channel < colours(channels) && colours(channels) < channels;
    let opacity = if is_weighted { pixels[[y, x, channels - 1]] } else { 1.0 };
    planes[[channel, thread.y(), thread.x()]] = pixels[[y, x, channel]] * opacity;
}

#[kernel]
fn crop(thread: Thread, planes: ArrayView<f32, 3>, margin: usize, mut pixels: ArrayViewMut<f32, 3>) {
    let (channels, channel, y, x) = (planes.shape()[0], thread.z(), thread.y() + margin, thread.x() + margin);
    let is_weighted = channel < colours(channels) && colours(channels) < channels;
    let opacity = if is_weighted { planes[[channels - 1, y, x]].max(1e-5) } else { 1.0 };
    pixels[[thread.y(), thread.x(), channel]] = (planes[[channel, y, x]] / opacity).clamp(0.0, 1.0);
}

#[kernel]
fn weigh(
    thread: Thread,
    sharpness: f32,
    down: &[Complex<f32>],
    across: &[Complex<f32>],
    mut spectra: ArrayViewMut<Complex<f32>, 3>,
) {
    let blur = down[thread.y()].re * across[thread.x()].re;
    spectra[[thread.z(), thread.y(), thread.x()]] *= 1.0 + sharpness * (1.0 - blur);
}

/// The logarithm of the colours' power, with the lowest frequencies in the middle.
#[kernel]
fn draw(thread: Thread, spectra: ArrayView<Complex<f32>, 3>, columns: usize, mut magnitudes: ArrayViewMut<f32, 2>) {
    const DECADES: f32 = 14.0;
    let ([channels, rows, _], [height, width]) = (spectra.shape(), magnitudes.shape());
    let bin = |at: usize, side: usize, len: usize| ((at + side - side / 2) % side * len + side / 2) / side % len;
    let (y, x) = (bin(thread.y(), height, rows), bin(thread.x(), width, columns));
    // The half that is not kept mirrors the other.
    let (y, x) = if x > columns / 2 { ((rows - y) % rows, columns - x) } else { (y, x) };
    let power: f32 = (0..colours(channels))
        .map(|channel| spectra[[channel, y, x]].unscale((rows * columns) as f32).norm_sqr())
        .sum();
    let decades = math::ln(power / colours(channels) as f32) / std::f32::consts::LN_10;
    magnitudes[[thread.y(), thread.x()]] = (1.0 + decades / DECADES).clamp(0.0, 1.0);
}

#[cfg(test)]
mod tests {
    use super::*;
    use png::ColorType;
    use std::f32::consts::PI;

    fn filtered(filter: Filter, picture: Picture) -> Vec<f32> {
        let stream = Device::open("host").and_then(|device| device.stream()).unwrap();
        filter.apply(&stream, picture).unwrap().0.samples
    }

    #[test]
    fn a_point_becomes_a_gaussian_that_does_not_wrap() {
        let point = (0..9 * 12).map(|at| f32::from(at == 4 * 12 + 1)).collect();
        let blurred =
            filtered(Filter { radius: 2.0, sharpness: -1.0 }, Picture::new([9, 12], ColorType::Grayscale, point));
        for (at, found) in blurred.into_iter().enumerate() {
            let square = ((at / 12).abs_diff(4).pow(2) + (at % 12).abs_diff(1).pow(2)) as f32;
            assert!((found - (-square / 8.0).exp() / (8.0 * PI)).abs() < 1e-6, "{found} at {at}");
        }
    }

    #[test]
    fn a_narrow_blur_does_not_ring() {
        let step = Picture::new([1, 6], ColorType::Grayscale, vec![0.25, 0.25, 0.25, 0.75, 0.75, 0.75]);
        let blurred = filtered(Filter { radius: 0.5, sharpness: -1.0 }, step);
        let expected = [0.25, 0.250_13, 0.303_36, 0.696_64, 0.749_87, 0.75];
        assert!(blurred.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 1e-5), "{blurred:?}");
    }

    #[test]
    fn a_hidden_colour_does_not_bleed() {
        let picture = Picture::new([1, 2], ColorType::GrayscaleAlpha, vec![0.25, 1.0, 1.0, 0.0]);
        let blurred = filtered(Filter { radius: 1.0, sharpness: -1.0 }, picture);
        assert!((blurred[0] - 0.25).abs() < 1e-5 && (blurred[2] - 0.25).abs() < 1e-5, "{blurred:?}");
    }
}
