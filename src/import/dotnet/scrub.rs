//! The part of a .NET command line that is private.

/// The host and the program, which name the process, and their arguments.
pub fn split_command_line(line: &str) -> (&str, &str) {
    let assembly = line.find(".dll").filter(|&at| !line[..at].contains(" -")).map(|at| at + ".dll".len());
    let quoted = || Some(line.strip_prefix('"')?.find('"')? + 2);
    let end = assembly.or_else(quoted).unwrap_or(0);
    line.split_at(line[end..].find(' ').map_or(line.len(), |space| end + space + 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_program_stays() {
        for parts in
            [("dotnet exec app.dll ", "--key 1"), ("\"C:\\My Apps\\a.exe\" ", "b"), ("./a ", "-p b.dll"), ("a", "")]
        {
            assert_eq!(split_command_line(&[parts.0, parts.1].concat()), parts);
        }
    }
}
