//! The questions of the drawn timeline, on timelines built by hand and at random.

mod build;
mod slices;
mod views;
