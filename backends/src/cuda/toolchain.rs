//! Chooses the NVRTC that suits a card and its driver, among all that are installed.
//!
//! Each major version drops the oldest cards, and its cubins load only on a driver of that version or a later one. A cubin
//! also runs on the later cards of its own generation, such as one for 8.6 on 8.9.

use super::{identity, library::unavailable, nvrtc::Nvrtc, search};
use crate::BackendResult;
use std::{ops::RangeInclusive, path::PathBuf, sync::LazyLock};

/// Newest first: each major version, the compute capabilities that its last release serves, and its package on PyPI.
const RELEASES: [(u32, RangeInclusive<u32>, &str); 3] = [
    (13, 75..=u32::MAX, "nvidia-cuda-nvrtc"),
    (12, 50..=129, "nvidia-cuda-nvrtc-cu12"),
    (11, 35..=99, "nvidia-cuda-nvrtc-cu11"),
];

static ON_RUN_PATH: LazyLock<Option<PathBuf>> = LazyLock::new(search::on_run_path);

/// A card, with the major version of CUDA that its driver has. Without a driver, any NVRTC is new enough.
#[derive(Clone, Copy)]
pub(super) struct Card {
    compute_capability: u32,
    driver: Option<u32>,
}

/// An NVRTC, and the architecture that it compiles for.
pub(super) struct Toolchain {
    pub(super) nvrtc: &'static Nvrtc,
    pub(super) sm: u32,
}

fn dotted(compute_capability: u32) -> String {
    format!("{}.{}", compute_capability / 10, compute_capability % 10)
}

impl Card {
    pub(super) fn new(compute_capability: u32) -> Self {
        Self { compute_capability, driver: identity::api_version().map(|(major, _)| major as u32) }
    }

    fn may_suit(self, major: u32) -> bool {
        let cards = RELEASES.iter().find(|(version, ..)| *version <= major).map(|(_, cards, _)| cards);
        self.driver.is_none_or(|driver| major <= driver)
            && cards.is_some_and(|cards| cards.contains(&self.compute_capability))
    }

    /// Those whose names do not rule them out. None is loaded before the last, which is the run path's.
    fn candidates(self) -> impl Iterator<Item = &'static PathBuf> {
        let all = search::installed().chain(std::iter::once(&ON_RUN_PATH).flat_map(|file| file.iter()));
        all.filter(move |file| search::major_version(file).is_none_or(|major| self.may_suit(major)))
    }

    /// The first candidate's path, size and time.
    pub(super) fn compiler_identity(self) -> Option<String> {
        let file = self.candidates().next()?;
        Some(format!(
            "{} {:?}",
            file.display(),
            file.metadata().ok().map(|metadata| (metadata.len(), metadata.modified().ok()))
        ))
    }

    pub(super) fn toolchain(self) -> BackendResult<Toolchain> {
        let try_file = |file: &PathBuf| Nvrtc::load(file).and_then(|nvrtc| self.with(nvrtc));
        if let Some(toolchain) = self.candidates().find_map(|file| try_file(file).ok()) {
            return Ok(toolchain);
        }
        let mut reasons: Vec<_> = all().filter_map(|file| try_file(file).err()).collect();
        reasons.extend(reasons.is_empty().then(search::absence));
        Err(unavailable(format!("{}. {}", reasons.join(". "), self.advice())))
    }

    fn with(self, nvrtc: &'static Nvrtc) -> Result<Toolchain, String> {
        let (card, targets) = (self.compute_capability, nvrtc.targets());
        if let Some(driver) = self.driver.filter(|&driver| driver < nvrtc.version().0) {
            return Err(format!("{nvrtc} is too new for a driver of CUDA {driver}"));
        }
        let sm = targets.iter().copied().filter(|&sm| sm / 10 == card / 10 && sm <= card).max();
        sm.map(|sm| Toolchain { nvrtc, sm }).ok_or_else(|| {
            let known: Vec<_> = targets.into_iter().map(dotted).collect();
            format!("{nvrtc} cannot target compute capability {}, only {}", dotted(card), known.join(", "))
        })
    }

    fn advice(self) -> String {
        let card = format!("compute capability {}", dotted(self.compute_capability));
        let is_served = RELEASES.iter().any(|(_, cards, _)| cards.contains(&self.compute_capability));
        match RELEASES.iter().find(|(major, ..)| self.may_suit(*major)) {
            Some((major, _, package)) => format!(
                "For {card}, run `pip install --upgrade '{package}=={major}.*'`, or install a CUDA {major} toolkit. If it is \
                 not found then, set AMBIDEX_NVRTC to the library or its folder"
            ),
            None if is_served => format!("Update NVIDIA's driver, as no NVRTC suits both it and {card}, or use OpenCL"),
            None => format!("No NVRTC that can be used has {card}: use OpenCL, which needs none"),
        }
    }
}

/// Every NVRTC that was found.
pub(super) fn all() -> impl Iterator<Item = &'static PathBuf> {
    search::installed().chain(search::installed().next().is_none().then(|| ON_RUN_PATH.as_ref()).flatten())
}

#[cfg(test)]
mod tests {
    use super::Card;

    #[test]
    fn the_advice_names_the_package_for_the_card_and_its_driver() {
        let cards = [
            (35, 11, "nvrtc-cu11==11"),
            (50, 11, "nvrtc-cu11==11"),
            (50, 13, "nvrtc-cu12==12"),
            (61, 12, "nvrtc-cu12==12"),
            (89, 12, "nvrtc-cu12==12"),
            (89, 13, "nvrtc==13"),
            (120, 14, "nvrtc==13"),
            (120, 11, "Update NVIDIA's driver"),
            (30, 11, "use OpenCL"),
        ];
        for (compute_capability, driver, cure) in cards {
            let advice = Card { compute_capability, driver: Some(driver) }.advice();
            assert!(advice.contains(cure), "{compute_capability} with CUDA {driver}: {advice}");
        }
    }
}
