//! The colours that an event's `cname` can choose.

/// `0xRRGGBB`. Besides the reserved names it takes `#rrggbb`; any other name gets a mid tone of its own.
pub(super) fn color(name: &str) -> u32 {
    match name {
        "good" => 0x007d00,
        "bad" => 0xb47d00,
        "terrible" => 0xb40000,
        "black" => 0x000000,
        "grey" => 0xdddddd,
        "white" => 0xffffff,
        "yellow" => 0xffff00,
        "olive" => 0x646400,
        "generic_work" => 0x7d7d7d,
        "startup" => 0xe6e600,
        "rail_response" => 0x4387fd,
        "rail_animation" => 0xf44a3f,
        "rail_idle" => 0xee8e00,
        "rail_load" => 0x0da861,
        "thread_state_running" => 0x7ec894,
        "thread_state_runnable" => 0x85a0d2,
        "thread_state_sleeping" => 0xf0f0f0,
        "thread_state_iowait" => 0xff8c00,
        "thread_state_uninterruptible" => 0xb67d8f,
        "thread_state_unknown" => 0xc79b7d,
        "cq_build_running" => 0xffff77,
        "cq_build_passed" => 0x99ee66,
        "cq_build_failed" => 0xee8888,
        _ => {
            let hex = name.strip_prefix('#').filter(|hex| hex.len() == 6);
            let hash = name.bytes().fold(0u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x9e37_79b1));
            hex.and_then(|hex| u32::from_str_radix(hex, 16).ok()).unwrap_or(0x505050 + (hash >> 8 & 0x7f7f7f))
        }
    }
}
