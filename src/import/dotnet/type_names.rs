//! The runtimes' spellings of names, turned into that of C#.

/// ``List`1[A+B]`` as `List<A.B>`. Primitive types keep their full names, as in every other .NET tool.
pub fn source_form(name: &str) -> String {
    let mut text = String::with_capacity(name.len());
    let mut closers = Vec::new();
    let mut rest = name.chars().peekable();
    while let Some(char) = rest.next() {
        match char {
            '`' => while rest.next_if(char::is_ascii_digit).is_some() {},
            '+' | '/' => text.push('.'),
            '[' => {
                let is_array = matches!(rest.peek(), Some(']' | ',' | '*'));
                text.push(if is_array { '[' } else { '<' });
                closers.push(if is_array { ']' } else { '>' });
            }
            ']' => text.push(closers.pop().unwrap_or(']')),
            _ => text.push(char),
        }
    }
    text
}

/// Undoes what the writer of a `.gcdump` does to names: it adds notes to arrays and large objects, as in
/// `System.Byte[] (Bytes > 1K,NoPtrs,ElemSize=1)`, and turns the compiler's `<>c` into `[]c`.
pub fn repair(name: &str) -> String {
    let notes = [" (Bytes > ", " (Ptrs", " (NoPtrs"].iter().find_map(|start| name.find(start));
    let name = source_form(&name[..notes.unwrap_or(name.len())]);
    let mut parts = name.split("[]");
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |text, part| text + if part.starts_with(char::is_alphanumeric) { "<>" } else { "[]" } + part)
}

/// `<Current>k__BackingField` as `Current`.
pub fn field_name(name: &str) -> &str {
    name.strip_prefix('<').and_then(|rest| rest.strip_suffix(">k__BackingField")).unwrap_or(name)
}

/// Splits `A.B<C.D>.e` at its last dot outside angle brackets.
pub fn split_last(name: &str) -> (&str, &str) {
    let mut depth = 0i32;
    let is_split = |&(_, byte): &(usize, u8)| {
        depth += i32::from(byte == b'>') - i32::from(byte == b'<');
        byte == b'.' && depth == 0
    };
    name.bytes().enumerate().rfind(is_split).map_or(("", name), |(dot, _)| (&name[..dot], &name[dot + 1..]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_take_their_source_form() {
        for (recorded, source) in [
            (
                "System.Collections.Generic.List`1[Leaks.StaticLeak]",
                "System.Collections.Generic.List<Leaks.StaticLeak>",
            ),
            ("Entry[System.String,A+B`1[System.Int32[,]]][]", "Entry<System.String,A.B<System.Int32[,]>>[]"),
            ("App.Program+<>c__DisplayClass1_0", "App.Program.<>c__DisplayClass1_0"),
            ("System.Byte[][]", "System.Byte[][]"),
            ("]Größe[", "]Größe<"),
        ] {
            assert_eq!(source_form(recorded), source);
        }
    }

    #[test]
    fn names_of_a_gcdump_are_repaired() {
        assert_eq!(["A[] (Ptrs,ElemSize=8)", "A[] (NoPtrs,ElemSize=1)"].map(repair), ["A[]"; 2]);
        assert_eq!(
            repair("App.Page+[]c__DisplayClass5_0<A[],B>[] (Bytes > 10K)"),
            "App.Page.<>c__DisplayClass5_0<A[],B>[]"
        );
    }

    #[test]
    fn dots_in_type_arguments_do_not_split() {
        assert_eq!(split_last("A.B<C.D>.<E.F>k__BackingField"), ("A.B<C.D>", "<E.F>k__BackingField"));
        assert_eq!(split_last("Node<A.B>"), ("", "Node<A.B>"));
    }
}
