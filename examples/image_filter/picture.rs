//! A PNG's samples as floats from 0 to 1. It is written with the depth, the channels and the colour space that it had.

use anyhow::{Result, ensure};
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
        let mut info = Info::with_size(found.width, found.height);
        (info.color_type, info.bit_depth) = reader.output_color_type();
        (info.icc_profile, info.srgb, info.pixel_dims) = (found.icc_profile.clone(), found.srgb, found.pixel_dims);
        (info.source_gamma, info.source_chromaticities) = (found.gama_chunk, found.chrm_chunk);
        info.exif_metadata = found.exif_metadata.clone();

        let mut bytes = vec![0; height * info.raw_row_length().saturating_sub(1)];
        reader.next_frame(&mut bytes)?;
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
        writer.write_image_data(&bytes)?;
        Ok(writer.finish()?)
    }
}
