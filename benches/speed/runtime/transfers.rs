//! Figures bound by the bus. Every baseline is the driver's copy of pinned memory, the fastest there is.

use crate::raw::Lane::{Main, Side};
use crate::timing::{Times, Turn};
use crate::{Bench, random_words};
use ambidex::prelude::*;
use anyhow::{Result, ensure};

const WORDS_IN_MIB: usize = (1 << 20) / size_of::<u32>();
const COPY_WORDS: usize = 256 * WORDS_IN_MIB;
/// Several to a turn, so that waking the device is not what is timed.
const COPIES: usize = 3;

fn time_copies(turn: &mut Turn, mut copy_and_wait: impl FnMut() -> Result<()>) -> Result<()> {
    turn.time(COPIES, || (0..COPIES).try_for_each(|_| copy_and_wait()))
}

fn pinned_from(device: &Device, words: &[u32]) -> Result<Pinned<u32>> {
    let mut pinned = device.pinned(words.len())?;
    pinned.write()?.copy_from_slice(words);
    Ok(pinned)
}

pub fn upload_pinned(bench: &Bench) -> Result<Times> {
    let data = random_words(bench.scaled(COPY_WORDS));
    let pinned = pinned_from(&bench.device, &data)?;
    upload(bench, &data, |stream, buffer| stream.copy(&pinned, buffer))
}

pub fn upload_plain(bench: &Bench) -> Result<Times> {
    let data = random_words(bench.scaled(COPY_WORDS));
    upload(bench, &data, |stream, buffer| stream.copy(data.as_slice(), buffer))
}

fn upload(
    bench: &Bench,
    data: &[u32],
    copy: impl Fn(&Stream, &mut Buffer<u32>) -> ambidex::Result<()>,
) -> Result<Times> {
    let stream = bench.device.stream()?;
    let mut buffer = bench.device.zeros::<u32>(data.len())?;
    let (mut raw_pinned, raw_buffer) = (bench.raw.pinned(data.len())?, bench.raw.zeros::<u32>(data.len())?);
    raw_pinned.copy_from_slice(data);
    bench.alternate(
        |turn| {
            stream.fill(&mut buffer, 0)?;
            stream.synchronize()?;
            time_copies(turn, || Ok(copy(&stream, &mut buffer).and_then(|()| stream.synchronize())?))?;
            ensure!(!turn.checked || stream.download(&buffer)? == data, "the upload is wrong");
            Ok(())
        },
        |turn| {
            raw_buffer.clear()?;
            bench.raw.synchronize(Main)?;
            time_copies(turn, || {
                // SAFETY: the wait follows at once.
                unsafe { raw_pinned.start_upload(Main, &raw_buffer)? };
                bench.raw.synchronize(Main)
            })?;
            ensure!(!turn.checked || raw_buffer.to_vec::<u32>()? == data, "the upload is wrong");
            Ok(())
        },
    )
}

pub fn download_pinned(bench: &Bench) -> Result<Times> {
    let mut pinned = bench.device.pinned::<u32>(bench.scaled(COPY_WORDS))?;
    download(bench, |turn, stream, buffer, data| {
        if turn.checked {
            pinned.write()?.fill(0);
        }
        time_copies(turn, || Ok(stream.copy(buffer, &mut pinned).and_then(|()| stream.synchronize())?))?;
        ensure!(!turn.checked || *pinned.read()? == *data, "the download is wrong");
        Ok(())
    })
}

pub fn download_plain(bench: &Bench) -> Result<Times> {
    let mut plain = vec![0; bench.scaled(COPY_WORDS)];
    download(bench, |turn, stream, buffer, data| {
        if turn.checked {
            plain.fill(0);
        }
        time_copies(turn, || Ok(stream.copy(buffer, plain.as_mut_slice())?))?;
        ensure!(!turn.checked || plain == data, "the download is wrong");
        Ok(())
    })
}

fn download(
    bench: &Bench,
    mut ours: impl FnMut(&mut Turn, &Stream, &Buffer<u32>, &[u32]) -> Result<()>,
) -> Result<Times> {
    let data = random_words(bench.scaled(COPY_WORDS));
    let stream = bench.device.stream()?;
    let buffer = stream.upload(&data)?;
    let (mut raw_pinned, raw_buffer) = (bench.raw.pinned::<u32>(data.len())?, bench.raw.buffer_from(&data)?);
    bench.alternate(
        |turn| ours(turn, &stream, &buffer, &data),
        |turn| {
            if turn.checked {
                raw_pinned.fill(0);
            }
            time_copies(turn, || {
                // SAFETY: the wait follows at once.
                unsafe { raw_pinned.start_download(Main, &raw_buffer)? };
                bench.raw.synchronize(Main)
            })?;
            ensure!(!turn.checked || *raw_pinned == *data, "the download is wrong");
            Ok(())
        },
    )
}

#[kernel]
fn scramble(thread: Thread, words: &mut [u32], key: u32) {
    words[thread.index()] ^= key;
}

pub fn pipeline(bench: &Bench) -> Result<Times> {
    const KEY: u32 = 0x9e37_79b9;
    let chunk = bench.scaled(16 * WORDS_IN_MIB);
    let data = random_words(bench.scaled(1024 * WORDS_IN_MIB));
    let device = &bench.device;

    let [upload, compute, download] = [device.stream()?, device.stream()?, device.stream()?];
    let (input, mut output) = (pinned_from(device, &data)?, device.pinned::<u32>(data.len())?);
    let mut buffers = [device.zeros::<u32>(chunk)?, device.zeros::<u32>(chunk)?];

    let (mut raw_input, mut raw_output) = (bench.raw.pinned(data.len())?, bench.raw.pinned::<u32>(data.len())?);
    raw_input.copy_from_slice(&data);
    let (raw_destination, raw_source) = (bench.raw.zeros::<u32>(data.len())?, bench.raw.buffer_from(&data)?);

    bench.alternate(
        |turn| {
            if turn.checked {
                output.write()?.fill(0);
            }
            turn.time(1, || {
                for (index, start) in (0..data.len()).step_by(chunk).enumerate() {
                    let buffer = &mut buffers[index % 2];
                    upload.copy(&input.slice(start..start + chunk)?, buffer)?;
                    compute.launch(chunk, scramble(buffer, KEY))?;
                    download.copy(buffer, &mut output.slice_mut(start..start + chunk)?)?;
                }
                Ok(download.synchronize()?)
            })?;
            ensure!(!turn.checked || output.read()?.iter().zip(&data).all(|(y, x)| *y == x ^ KEY), "wrong results");
            Ok(())
        },
        |turn| {
            if turn.checked {
                raw_output.fill(0);
                raw_destination.clear()?;
                bench.raw.synchronize(Main)?;
            }
            turn.time(1, || {
                // SAFETY: the two copies share no memory, and both are waited for below.
                unsafe {
                    raw_input.start_upload(Main, &raw_destination)?;
                    bench.raw.flush(Main)?;
                    raw_output.start_download(Side, &raw_source)?;
                    bench.raw.flush(Side)?;
                }
                bench.raw.synchronize(Main)?;
                bench.raw.synchronize(Side)
            })?;
            ensure!(
                !turn.checked || (*raw_output == *data && raw_destination.to_vec::<u32>()? == data),
                "wrong copies"
            );
            Ok(())
        },
    )
}
