//! Whose code a JavaScript file is, told by its path or address.

/// Scripts of Node, Deno, Bun, Electron and V8, and those that extensions and test drivers put into a page.
const RUNTIME_PREFIXES: &[&str] = &[
    "node:",
    "internal/",
    "ext:",
    "deno:",
    "bun:",
    "electron/",
    "extensions::",
    "native ",
    "v8/",
    "chrome:",
    "chrome-extension:",
    "moz-extension:",
    "devtools:",
    "pptr:",
    "__playwright",
];

/// Folders and hosts after which the name of a package follows.
const PACKAGE_HOMES: &[&str] = &[
    "node_modules/.vite/deps/",
    "node_modules/",
    "bower_components/",
    "/ajax/libs/",
    "//cdn.jsdelivr.net/npm/",
    "//unpkg.com/",
    "//esm.sh/",
    "//jsr.io/",
    "//deno.land/x/",
    "//deno.land/",
];

/// Deno keeps npm's packages in a folder that is named after their registry.
const DENO_REGISTRY: &str = "/npm/registry.";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    Program,
    Runtime,
    /// With the name of its package.
    Library(String),
}

impl Origin {
    pub fn of(path: &str) -> Self {
        if RUNTIME_PREFIXES.iter().any(|prefix| path.starts_with(prefix)) {
            return Self::Runtime;
        }
        let path = path.replace('\\', "/");
        // Packages lie within packages, so the last home counts.
        let homes = PACKAGE_HOMES.iter().filter_map(|home| Some(path.rfind(home)? + home.len()));
        let in_deno = path.rfind(DENO_REGISTRY).map(|at| at + DENO_REGISTRY.len());
        let in_deno = in_deno.and_then(|host| Some(host + path[host..].find('/')? + 1));
        let Some(start) = homes.chain(in_deno).max() else { return Self::Program };
        let rest = &path[start..];
        let scope = if rest.starts_with('@') { rest.find('/').map_or(rest.len(), |slash| slash + 1) } else { 0 };
        let name = rest[scope..].find(['/', '@', '?']).unwrap_or(rest.len() - scope);
        Self::Library(rest[..scope + name].to_owned())
    }
}

/// What a type or function is listed under: its npm package, its module of the runtime, or the program's file.
pub fn package(path: &str) -> String {
    match Origin::of(path) {
        Origin::Library(package) => package,
        Origin::Runtime if path.contains("://") => path.split('/').take(3).collect::<Vec<_>>().join("/"),
        Origin::Runtime => path.split('/').take(2).collect::<Vec<_>>().join("/"),
        Origin::Program => file_name(path).to_owned(),
    }
}

/// The last part of a path or an address, without its query.
pub fn file_name(path: &str) -> &str {
    let path = path.split(['?', '#']).next().unwrap_or(path);
    path.rsplit(['/', '\\']).find(|part| !part.is_empty()).unwrap_or("")
}

/// The last two labels of a web address's host: `example.com`.
pub fn site(address: &str) -> Option<&str> {
    let rest = address.strip_prefix("https://").or_else(|| address.strip_prefix("http://"))?;
    let host = rest.split(['/', ':', '?', '#']).next()?;
    Some(host.rmatch_indices('.').nth(1).map_or(host, |(dot, _)| &host[dot + 1..]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_listed_under_its_innermost_package() {
        for (path, listed) in [
            ("/srv/app/server.js", "server.js"),
            ("file:///srv/node_modules/a/node_modules/@scope/b/lib/x.mjs", "@scope/b"),
            (r"C:\app\node_modules\.pnpm\left@1.0.0\node_modules\left\index.js", "left"),
            ("https://unpkg.com/charts@3.1/dist/charts.js", "charts"),
            ("file:///cache/deno/npm/registry.example.com/@scope/c/1.2.0/index.js", "@scope/c"),
            ("https://example.com/assets/app.js?v=3", "app.js"),
            ("node:internal/streams/readable", "node:internal/streams"),
            ("chrome-extension://abc/content.js", "chrome-extension://abc"),
        ] {
            assert_eq!(package(path), listed);
        }
    }
}
