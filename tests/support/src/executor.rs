//! The least that an executor can be: it polls a task only when that has been woken.

use std::pin::pin;
use std::sync::{Arc, mpsc};
use std::task::{Context, Poll, Wake};

struct Bell(mpsc::Sender<()>);

impl Wake for Bell {
    fn wake(self: Arc<Self>) {
        _ = self.0.send(());
    }
}

/// The task's output, and how often it was polled.
pub fn count_polls<F: IntoFuture>(task: F) -> (F::Output, usize) {
    let ((bell, rings), mut task) = (mpsc::channel(), pin!(task.into_future()));
    let (waker, mut polls) = (Arc::new(Bell(bell)).into(), 1);
    loop {
        if let Poll::Ready(output) = task.as_mut().poll(&mut Context::from_waker(&waker)) {
            return (output, polls);
        }
        rings.recv().expect("the waker is still here");
        polls += 1;
    }
}

pub fn block_on<F: IntoFuture>(task: F) -> F::Output {
    count_polls(task).0
}
