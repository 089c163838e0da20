//! Decides whether an earlier access is ordered before the running thread's next one.
//!
//! A thread's own accesses are, and so are its group's from before a barrier. Anything else must have been announced
//! by a fence and then an atomic write, and heard by an atomic read and then a fence. Such *news* is a graph in which
//! each node covers its parents, which are older. It is searched only when two accesses conflict.

use super::memory::Pointer;
use std::collections::{BinaryHeap, HashMap, HashSet};
use std::ops::Range;

/// Threads are numbered group by group.
pub(super) type ThreadId = usize;
/// Counts barriers and fences.
pub(super) type Time = u32;
/// The time of a copy's write until it has been waited for. Nothing follows it.
pub(super) const IN_FLIGHT: Time = Time::MAX;
/// A node's position. Zero is no news at all.
type News = usize;

struct NewsNode {
    time: Time,
    parents: [News; 2],
    fence: Option<Fence>,
}

/// Covers what the thread did before the node's time, and what its group did before its last barrier.
#[derive(Clone, Copy)]
struct Fence {
    thread: ThreadId,
    first_of_group: ThreadId,
    last_barrier: Time,
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Knowledge {
    /// What is ordered before the thread's next access.
    known: News,
    /// What its atomic reads have brought, to be known after a fence.
    heard: News,
    /// What its atomic writes announce: all that was known at its last fence.
    told: News,
}

#[derive(Clone, Copy)]
pub(super) struct AtomicUse {
    pub reads: bool,
    pub writes: bool,
}

/// How far the news behind one node has been read, newest first.
#[derive(Default)]
struct NewsSearch {
    root: News,
    unread: BinaryHeap<News>,
    seen: HashSet<News>,
    threads: HashMap<ThreadId, Time>,
    groups: HashMap<ThreadId, Time>,
}

pub(super) struct HappensBefore {
    pub now: Time,
    pub thread: ThreadId,
    pub group: Range<ThreadId>,
    last_barrier: Time,
    members: Vec<Knowledge>,
    nodes: Vec<NewsNode>,
    /// What has been announced through each atomic in a buffer, and in this group's shared memory.
    announcements: [HashMap<Pointer, News>; 2],
    search: NewsSearch,
}

impl HappensBefore {
    pub fn new() -> Self {
        Self {
            now: 0,
            thread: 0,
            group: 0..0,
            last_barrier: 0,
            members: Vec::new(),
            nodes: vec![NewsNode { time: 0, parents: [0; 2], fence: None }],
            announcements: Default::default(),
            search: NewsSearch::default(),
        }
    }

    pub fn start_group(&mut self, threads: Range<ThreadId>) {
        self.members.clear();
        self.members.resize(threads.len(), Knowledge::default());
        self.announcements[1].clear();
        (self.group, self.last_barrier) = (threads, 0);
    }

    fn own(&mut self) -> &mut Knowledge {
        &mut self.members[self.thread - self.group.start]
    }

    fn tick(&mut self) {
        self.now = self.now.checked_add(1).expect("a checked launch has fewer than 2^32 barriers and fences");
    }

    fn join(&mut self, first: News, second: News) -> News {
        let (older, newer) = (first.min(second), first.max(second));
        if older == 0 || older == newer || self.nodes[newer].parents.contains(&older) {
            return newer;
        }
        self.nodes.push(NewsNode { time: self.now, parents: [older, newer], fence: None });
        self.nodes.len() - 1
    }

    pub fn barrier(&mut self) {
        self.tick();
        self.last_barrier = self.now;
        let mut all = self.members[0];
        for member in 1..self.members.len() {
            let next = self.members[member];
            if next != self.members[member - 1] {
                let Knowledge { known, heard, told } = all;
                let [known, heard, told] = [(known, next.known), (heard, next.heard), (told, next.told)]
                    .map(|(first, second)| self.join(first, second));
                all = Knowledge { known, heard, told };
            }
        }
        self.members.fill(all);
    }

    pub fn fence(&mut self) {
        self.tick();
        let Knowledge { known, heard, told } = *self.own();
        let known = self.join(known, heard);
        let fence = Fence { thread: self.thread, first_of_group: self.group.start, last_barrier: self.last_barrier };
        self.nodes.push(NewsNode { time: self.now, parents: [known, told], fence: Some(fence) });
        *self.own() = Knowledge { known, heard: 0, told: self.nodes.len() - 1 };
    }

    pub fn atomic(&mut self, place: Pointer, is_shared: bool, AtomicUse { reads, writes }: AtomicUse) {
        let Knowledge { heard, told, .. } = *self.own();
        let announced = self.announcements[usize::from(is_shared)].get(&place).copied().unwrap_or(0);
        if reads {
            self.own().heard = self.join(heard, announced);
        }
        if writes && told != 0 {
            let announced = self.join(announced, told);
            self.announcements[usize::from(is_shared)].insert(place, announced);
        }
    }

    /// Whether an access is ordered before now without any news.
    pub fn plainly_follows(&self, thread: ThreadId, time: Time) -> bool {
        (thread == self.thread && time != IN_FLIGHT) || (self.group.contains(&thread) && time < self.last_barrier)
    }

    pub fn follows(&mut self, thread: ThreadId, time: Time) -> bool {
        self.plainly_follows(thread, time) || self.has_news_of(thread, time)
    }

    fn has_news_of(&mut self, thread: ThreadId, time: Time) -> bool {
        let root = self.own().known;
        if self.search.root != root {
            self.search = NewsSearch { root, unread: [root].into(), ..NewsSearch::default() };
        }
        let (search, first_of_group) = (&mut self.search, thread - thread % self.group.len());
        loop {
            let covered = [search.threads.get(&thread), search.groups.get(&first_of_group)];
            if covered.into_iter().flatten().any(|&until| time < until) {
                return true;
            }
            let Some(&newest) = search.unread.peek().filter(|&&node| self.nodes[node].time > time) else {
                return false;
            };
            search.unread.pop();
            let node = &self.nodes[newest];
            search.unread.extend(node.parents.into_iter().filter(|&parent| search.seen.insert(parent)));
            if let Some(fence) = node.fence {
                search.threads.entry(fence.thread).or_insert(node.time);
                search.groups.entry(fence.first_of_group).or_insert(fence.last_barrier);
            }
        }
    }
}
