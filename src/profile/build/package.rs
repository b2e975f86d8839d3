//! The package that a function belongs to, as far as its file, library or name tells.

/// Folders whose children are installed packages.
const PACKAGE_FOLDERS: [&str; 4] = ["node_modules/", "site-packages/", "dist-packages/", "/gems/"];

/// Languages whose functions have bare names, so that the file is the nearest thing to a package.
const SCRIPTS: [&str; 10] = ["js", "mjs", "cjs", "jsx", "ts", "tsx", "html", "py", "rb", "php"];

pub(super) fn package_of<'a>(name: &'a str, file: &'a str, library: &'a str) -> &'a str {
    // py-spy and others put the place after the name.
    let (name, place) = name.strip_suffix(')').and_then(|name| name.rsplit_once(" (")).unwrap_or((name, ""));
    let place = place.rsplit_once(':').filter(|(_, line)| line.parse::<u32>().is_ok()).map_or(place, |place| place.0);
    let file = [file, place].into_iter().find(|file| !file.is_empty()).unwrap_or_default();
    let script =
        file.split(['?', '#']).next().filter(|path| path.rsplit('.').next().is_some_and(|end| SCRIPTS.contains(&end)));
    let candidates =
        [installed(file), script.map(last_part), qualifier(name), Some(last_part(library)), Some(last_part(file))];
    candidates.into_iter().flatten().find(|package| !package.is_empty()).unwrap_or("(no package)")
}

pub(super) fn last_part(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

fn installed(file: &str) -> Option<&str> {
    if file.starts_with("node:") {
        return Some("node");
    }
    let rest = PACKAGE_FOLDERS.iter().find_map(|folder| Some(file.rsplit_once(folder)?.1))?;
    let parts = 1 + usize::from(rest.starts_with('@'));
    Some(rest.match_indices('/').nth(parts - 1).map_or(rest, |(end, _)| &rest[..end]))
}

/// What stands before the type or function in a qualified name.
fn qualifier(name: &str) -> Option<&str> {
    let name = name.trim_start_matches(['<', '&', '*']);
    let name = name.split(['(', '<', '[', ' ', '+']).next()?;
    if let Some((first, _)) = name.split_once("::").or(name.split_once('!')) {
        return Some(first);
    }
    let (owner, _) = name.rsplit_once('.').filter(|_| !name.contains(".so"))?;
    let mut separators = owner.match_indices(['.', '/']).map(|(at, _)| at);
    // Types have capitals and packages do not, except in .NET, where the last part is the type.
    let end = match owner.starts_with(char::is_uppercase) {
        true => separators.next_back(),
        false if owner.contains('/') && owner.split('/').next()?.contains('.') => {
            let last = owner.len() - last_part(owner).len();
            owner[last..].find('.').map(|dot| last + dot)
        }
        false => separators.find(|&at| owner[at + 1..].starts_with(char::is_uppercase)),
    };
    Some(&owner[..end.unwrap_or(owner.len())])
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_language_has_its_way() {
        for (name, file, library, package) in [
            ("java.util.HashMap$Node.get", "", "", "java.util"),
            ("demo/Shop.fib", "", "", "demo"),
            ("main.mix", "/src/shop.go", "", "main"),
            ("net/http.(*conn).serve", "", "", "net/http"),
            ("github.com/Acme/shop.Cart.Price", "", "", "github.com/Acme/shop"),
            ("System.Text.Json.JsonReader.Read(int32)", "", "", "System.Text.Json"),
            ("<alloc::vec::Vec<T> as Drop>::drop", "", "/bin/app", "alloc"),
            ("memcpy", "", "/usr/lib/libc.so.6", "libc.so.6"),
            ("libc.so.6+0x1f", "", "/usr/lib/libc.so.6", "libc.so.6"),
            ("Layer.handle", "file:///app/node_modules/a/node_modules/@scope/b/x.js", "", "@scope/b"),
            ("render", "https://shop.test/app.js?v=2", "", "app.js"),
            ("fib (lib/shop.py:11)", "", "", "shop.py"),
            ("(program)", "", "", "(no package)"),
        ] {
            assert_eq!(super::package_of(name, file, library), package, "{name}");
        }
    }
}
