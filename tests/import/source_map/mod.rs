//! Source maps with samples and with heaps.
