//! What the runtime costs over the driver.

pub mod launches;
mod transfers;

pub const FIGURES: &[crate::Figure] = &[
    ("launch", launches::launch),
    ("foo_bar", launches::foo_bar),
    ("alloc_launch_drop", launches::alloc_launch_drop),
    ("upload_pinned", transfers::upload_pinned),
    ("download_pinned", transfers::download_pinned),
    ("upload_plain", transfers::upload_plain),
    ("download_plain", transfers::download_plain),
    ("pipeline", transfers::pipeline),
];
