//! Why a slice was slow, and what stands out in a recording.

commands! { WhyCommands:
}
