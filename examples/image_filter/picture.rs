//! A PNG's samples as floats from 0 to 1. It is written with the depth, channels, colour space and text that it had.

use anyhow::{Context, Result, ensure};
use png::{BitDepth, ColorType, Info, Transformations};
use std::io::{BufReader, BufWriter};
use std::{fs::File, path::Path};

const MOST_PIXELS: usize = 1 << 26;

pub struct Picture {
    info: Info<'static>,
    /// Rows of pixels, each with its channels.
    pub samples: Vec<f32>,
}

impl Picture {
    pub fn new([height, width]: [usize; 2], color_type: ColorType, samples: Vec<f32>) -> Self {
        let mut info = Info::with_size(width as u32, height as u32);
        info.color_type = color_type;
        Self { info, samples }
    }

    /// Height, width and channels.
    pub fn shape(&self) -> [usize; 3] {
        [self.info.height as usize, self.info.width as usize, self.info.color_type.samples()]
    }

    pub fn read(path: &Path) -> Result<Self> {
        let mut decoder = png::Decoder::new(BufReader::new(File::open(path)?));
        decoder.set_transformations(Transformations::EXPAND);
        let mut reader = decoder.read_info()?;
        let found = reader.info();
        let [height, width] = [found.height, found.width].map(|side| side as usize);
        ensure!(height * width <= MOST_PIXELS, "it has {width} by {height} pixels, but can have at most {MOST_PIXELS}");
        ensure!(!found.is_animated(), "it is an animation");
        let mut bytes = vec![0; reader.output_buffer_size().context("it is too large")?];
        reader.next_frame(&mut bytes)?;
        reader.finish()?;
        let mut info = reader.info().clone();
        (info.color_type, info.bit_depth) = reader.output_color_type();
        (info.palette, info.trns, info.interlaced) = (None, None, false);
        (info.source_gamma, info.source_chromaticities) = (info.gama_chunk, info.chrm_chunk);
        // A profile takes precedence, but the encoder would drop it.
        info.srgb = info.srgb.filter(|_| info.icc_profile.is_none());
        let samples = match info.bit_depth {
            BitDepth::Sixteen => {
                bytes.as_chunks().0.iter().map(|&two| f32::from(u16::from_be_bytes(two)) / 65535.0).collect()
            }
            _ => bytes.iter().map(|&byte| f32::from(byte) / 255.0).collect(),
        };
        Ok(Self { info, samples })
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        let scaled = |most: f32| self.samples.iter().map(move |sample| (sample * most).round());
        let bytes: Vec<_> = match self.info.bit_depth {
            BitDepth::Sixteen => scaled(65535.0).flat_map(|sample| (sample as u16).to_be_bytes()).collect(),
            _ => scaled(255.0).map(|sample| sample as u8).collect(),
        };
        let mut writer =
            png::Encoder::with_info(BufWriter::new(File::create(path)?), self.info.clone())?.write_header()?;
        if let Some(code) = self.info.coding_independent_code_points {
            let range = code.is_video_full_range_image.into();
            writer.write_chunk(
                png::chunk::cICP,
                &[code.color_primaries, code.transfer_function, code.matrix_coefficients, range],
            )?;
        }
        writer.write_image_data(&bytes)?;
        Ok(writer.finish()?)
    }
}
