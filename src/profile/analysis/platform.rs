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

impl Profile {
    pub fn is_platform(&self, key: Key) -> bool {
        let starts = |text: &str, starts: &str| starts.split(' ').any(|start| text.starts_with(start));
        let name = self.name_of(key).trim_start_matches('<');
        let Key::Function(id) = key else { return starts(name, NAME_STARTS) };
        let [file, library] = [self.function(id).file, self.function(id).library].map(|path| self.names.get(path));
        let first_part = name.split(['.', '/']).next().unwrap_or(name);
        starts(name, NAME_STARTS)
            || starts(file, PATH_STARTS)
            || starts(library, PATH_STARTS)
            || starts(library.rsplit(['/', '\\']).next().unwrap_or(library), LIBRARY_STARTS)
            || (file.ends_with(".go") || file.ends_with(".s")) && GO_PACKAGES.split(' ').any(|std| std == first_part)
            || file.contains("/lib/python") && !file.contains("-packages/")
    }
}
