//! Tracks that are derived from a finished timeline.
