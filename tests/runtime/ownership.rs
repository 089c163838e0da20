//! Handles move between threads, are shared by them, and are dropped in any order.

use crate::support::checks::ensure_all;
use crate::support::kernels::{add, blend};
use crate::support::scaled;
use crate::support::slow::{SlowStream, ensure_overtakes, slow_streams};
use crate::support::spy::Rig;
use ambidex::prelude::*;
use anyhow::{Result, ensure};
use std::any::Any;
use std::thread;
use std::time::Duration;

cases![
    each_step_on_its_own_thread,
    threads_share_streams_and_buffers,
    memory_and_streams_outlive_their_device,
    any_drop_order_is_safe_and_frees_everything,
    drops_do_not_block,
];

const _: () = {
    const fn shareable<T: Send + Sync + 'static>() {}
    shareable::<(Device, Stream, Event, Graph, ambidex::Completion, Buffer<u32>, Pinned<u32>, ambidex::Error)>();
};

fn elsewhere<T: Send>(step: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    thread::scope(|scope| scope.spawn(step).join().expect("a step panicked"))
}

fn each_step_on_its_own_thread(device: &Device) -> Result<()> {
    let device = elsewhere(|| Ok(Device::open(device.info().id())?))?;
    let stream = elsewhere(|| Ok(device.stream()?))?;
    let mut buffer = elsewhere(|| Ok(device.zeros::<u32>(100)?))?;
    let mut pinned = elsewhere(|| Ok(device.pinned::<u32>(100)?))?;
    elsewhere(|| Ok(stream.launch(100, add(&mut buffer, 3))?))?;
    elsewhere(|| Ok(stream.copy(&buffer, &mut pinned)?))?;
    let event = elsewhere(|| Ok(stream.record()?))?;
    elsewhere(|| Ok(event.synchronize()?))?;
    elsewhere(|| ensure_all(&pinned.read()?, 3))?;
    elsewhere(|| ensure_all(&stream.download(&buffer)?, 3))?;

    let handles: [Box<dyn Send>; 5] =
        [Box::new(buffer), Box::new(pinned), Box::new(event), Box::new(stream), Box::new(device)];
    for handle in handles {
        thread::spawn(|| drop(handle)).join().expect("a drop panicked");
    }
    Ok(())
}

/// One kernel, with different arguments at once: OpenCL keeps those in the kernel object.
fn threads_share_streams_and_buffers(device: &Device) -> Result<()> {
    let rounds = scaled(300) as u32;
    let shared = device.stream()?;
    let ones = shared.upload(&[1_u32; 8])?;
    let mut totals = device.zeros::<u32>(32)?;

    let work = |mut total: ambidex::ViewMut<u32>, amount: u32| -> Result<()> {
        let own = device.stream()?;
        for round in 0..rounds {
            let stream = if round % 3 == 0 { &own } else { &shared };
            let mut scratch = device.zeros::<u32>(8)?;
            stream.launch(8, blend(&ones, &mut scratch))?;
            stream.launch(8, add(&mut total, amount))?;
            if round % 16 == 0 {
                ensure_all(&own.download(&scratch)?, 1)?;
            }
        }
        ensure_all(&own.download(&total)?, rounds * amount)
    };
    let (mut front, mut back) = totals.split_at_mut(16)?;
    let ((a, b), (c, d)) = (front.split_at_mut(8)?, back.split_at_mut(8)?);
    thread::scope(|scope| {
        let threads = [(a, 1), (b, 2), (c, 3), (d, 4)].map(|(total, amount)| scope.spawn(move || work(total, amount)));
        threads.into_iter().try_for_each(|thread| thread.join().expect("a thread panicked"))
    })
}

fn memory_and_streams_outlive_their_device(device: &Device) -> Result<()> {
    let own = Device::open(device.info().id())?;
    let [stream] = slow_streams(&own)?;
    let (mut buffer, mut pinned) = (own.zeros::<u32>(100)?, own.pinned::<u32>(100)?);
    drop(own);
    ensure!(stream.device().info() == device.info());
    stream.write_slowly(&mut buffer, 3)?;
    stream.copy(&buffer, &mut pinned)?;
    drop((stream, buffer));
    ensure_all(&pinned.read()?, 3)
}

fn any_drop_order_is_safe_and_frees_everything(device: &Device) -> Result<()> {
    let rig = Rig::new(device)?;
    let mut random = fastrand::Rng::with_seed(1);
    // Each handle is last once and first once, with the rest shuffled.
    for (chosen, place) in (0..5).flat_map(|chosen| [(chosen, 0), (chosen, 4)]) {
        let (device, spy) = rig.open()?;
        let stream = SlowStream::new(device.stream()?)?;
        let (mut buffer, mut pinned) = (device.zeros::<u32>(100)?, device.pinned::<u32>(100)?);
        stream.stall_for(Duration::from_millis(5))?;
        stream.launch(100, add(&mut buffer, 3))?;
        stream.copy(&buffer, &mut pinned)?;
        let event = stream.record()?;

        let mut handles: Vec<Box<dyn Any>> =
            vec![Box::new(device), Box::new(stream), Box::new(buffer), Box::new(pinned), Box::new(event)];
        let chosen = handles.remove(chosen);
        random.shuffle(&mut handles);
        handles.insert(place, chosen);
        drop(handles);
        spy.ensure_clean_exit()?;
    }
    Ok(())
}

fn drops_do_not_block(device: &Device) -> Result<()> {
    ensure_overtakes("a drop", |stall| {
        let [stream] = slow_streams(device)?;
        let (buffer, mut pinned) = (device.zeros::<u32>(1 << 20)?, device.pinned::<u32>(1 << 20)?);
        stream.stall_for(stall)?;
        let stalled = stream.record()?;
        stream.copy(&buffer, &mut pinned)?;
        drop((stream.record()?, buffer, pinned, stream));
        let overtook = !stalled.is_complete()?;
        stalled.synchronize()?;
        Ok(overtook)
    })
}
