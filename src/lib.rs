//! Ambidex.
