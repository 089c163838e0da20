//! Copies and fills at the sizes where they change method, on every device found.

use ambidex_language::Element;
use ambidex_runtime::{Device, Error, Result, devices};
use std::fmt::Debug;

fn on_every_device(test: impl Fn(&Device) -> Result<()>) {
    for info in devices() {
        Device::open(info.id()).and_then(|device| test(&device)).unwrap_or_else(|error| panic!("{info}: {error}"));
    }
}

#[test]
fn elements_survive_every_kind_of_copy() {
    on_every_device(|device| {
        let [a, b, c] = [device.stream()?, device.stream()?, device.stream()?];
        // Twelve-byte elements: none, one, a staging chunk, just over, and more than the scratch memory.
        for len in [0, 1, 174_762, 174_763, 1_500_001] {
            let data: Vec<[u32; 3]> = (0..len as u32).map(|index| [index, !index, 7]).collect();
            let (mut buffer, mut first, mut second) = (device.zeros(len)?, device.pinned(len)?, device.pinned(len)?);
            b.copy(&a.upload(&data)?, &mut buffer)?;
            c.copy(&buffer, &mut first)?;
            a.copy(&first, &mut second)?;
            b.fill(&mut buffer, [0; 3])?;
            c.copy(&second, &mut buffer)?;
            assert!(a.download(&buffer)? == data && *second.read()? == data, "length {len}");
        }
        Ok(())
    });
}

fn check_fill<T: Element + PartialEq + Debug>(device: &Device, value: T) -> Result<()> {
    let (writer, reader) = (device.stream()?, device.stream()?);
    for len in [3, 100_003] {
        let (mut buffer, mut pinned) = (device.zeros::<T>(len)?, device.pinned::<T>(len)?);
        let mut expected = pinned.read()?.to_vec();
        writer.fill(&mut expected[1..len - 1], value)?;
        writer.fill(&mut buffer.slice_mut(1..len - 1)?, value)?;
        writer.fill(&mut pinned.slice_mut(1..len - 1)?, value)?;
        assert!(reader.download(&buffer)? == expected && reader.download(&pinned)? == expected, "{len} of {value:?}");
    }
    Ok(())
}

#[test]
fn a_fill_of_any_width_stays_inside_its_view() {
    on_every_device(|device| {
        check_fill(device, true)?;
        check_fill(device, 0x0102_u16)?;
        check_fill(device, [1_u8, 2, 3])?;
        check_fill(device, 1.5_f32)?;
        check_fill(device, -1.25_f64)?;
        check_fill(device, [1_u64, 2, 3, 4, 5, 6, 7, 8, 9])
    });
}

#[test]
fn reused_memory_is_zero_on_any_stream() {
    on_every_device(|device| {
        let streams = [device.stream()?, device.stream()?];
        for round in 0..2000 {
            let mut buffer = device.zeros::<u8>(1000)?;
            if round % 101 == 0 {
                assert_eq!(streams[0].download(&buffer)?, [0; 1000]);
            }
            streams[round / 3 % 2].fill(&mut buffer, 9)?;
        }
        Ok(())
    });
}

#[test]
fn a_refused_allocation_leaves_the_device_usable() {
    on_every_device(|device| {
        let twice = 2 * device.info().limits().memory_bytes;
        for (error, size) in [(device.zeros::<u8>(twice).err(), twice), (device.zeros::<u64>(1 << 62).err(), 1 << 62)] {
            assert!(matches!(error, Some(Error::OutOfMemory(message)) if message.contains(&size.to_string())));
        }
        assert_eq!(device.stream()?.download(&device.zeros::<u8>(1024)?)?, [0; 1024]);
        Ok(())
    });
}

#[test]
fn events_time_only_timed_streams() {
    on_every_device(|device| {
        let (timed, plain) = (device.timed_stream()?, device.stream()?);
        let start = timed.record()?;
        timed.fill(&mut device.zeros(1 << 22)?, 1_u32)?;
        let end = timed.record()?;
        plain.wait(&end)?;
        plain.synchronize()?;
        assert!(end.is_complete()? && !end.elapsed_since(&start)?.is_zero());
        assert!(plain.record()?.elapsed_since(&start).is_err());
        Ok(())
    });
}
