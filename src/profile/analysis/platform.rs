//! Telling a runtime's own functions from the program's, which no profile says, by their well-known names and places.

use crate::profile::{Key, Profile};

/// The JVM, Android, .NET, Mono, Rust and C++.
const NAME_STARTS: &str = "java. javax. jdk. sun. com.sun. kotlin. kotlinx. scala. android. androidx. \
    com.android.internal. dalvik. libcore. art:: System. Microsoft. Internal. Mono. (wrapper std:: core:: alloc:: \
    __gnu_cxx:: __libc_";

/// The first parts of the paths of Go's standard packages, without those that programs often use for their own.
const GO_PACKAGES: &str = "runtime internal sync syscall reflect fmt strings strconv bytes bufio sort slices maps math \
    os io net time context encoding crypto compress regexp unicode hash container database text html log testing";

/// Node, Python and the kernel.
const PATH_STARTS: &str = "node: <frozen [kernel [vdso";

const LIBRARY_STARTS: &str = "libc. libc- libc++ libstdc++ libm. libm- libgcc libpthread ld- libjvm. libjava. libart. \
    libcoreclr. libpython libsystem_ ntdll.";

fn starts(text: &str, starts: &str) -> bool {
    starts.split(' ').any(|start| text.starts_with(start))
}

/// `place` is the function's file, perhaps with a line, or its library.
pub fn is_platform_code(name: &str, place: &str) -> bool {
    let (name, path) =
        (name.trim_start_matches('<'), place.trim_end_matches(|at: char| at == ':' || at.is_ascii_digit()));
    let first_part = name.split(['.', '/']).next().unwrap_or(name);
    starts(name, NAME_STARTS)
        || starts(place, PATH_STARTS)
        || starts(place.rsplit(['/', '\\']).next().unwrap_or(place), LIBRARY_STARTS)
        || (path.ends_with(".go") || path.ends_with(".s")) && GO_PACKAGES.split(' ').any(|std| std == first_part)
        || path.contains("/lib/python") && !path.contains("-packages/")
}

impl Profile {
    pub fn is_platform(&self, key: Key) -> bool {
        let Key::Function(id) = key else { return is_platform_code(self.name_of(key), "") };
        let places = [self.function(id).file, self.function(id).library];
        places.into_iter().any(|place| is_platform_code(self.name_of(key), self.names.get(place)))
    }
}
