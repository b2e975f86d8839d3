//! The functions, scopes and variables of one file, found without parsing it.

use std::ops::Range;

use hashbrown::{HashMap, HashSet};

use super::Position;
use super::functions::{self, Shape, starts_statement};
use super::tokens::{Kind, Tokens};

/// Names are looked up through no more scopes than this.
pub(super) const MAX_DEPTH: usize = 128;

/// The tokens of a loop's statement, where that has no braces.
const MAX_STATEMENT_TOKENS: usize = 256;

const MODIFIERS: &[&str] = &["...", "public", "private", "protected", "readonly"];

#[derive(Debug)]
pub struct Function {
    /// Empty if nothing names it.
    pub name: String,
    /// From its first word to its body. An engine gives a place within this as the function's.
    pub head: Range<Position>,
    /// The scope in which it is made.
    pub(super) outer: usize,
}

#[derive(Debug, Default)]
pub(super) struct Scope {
    /// The file's own scope is the first, and its own parent.
    pub parent: usize,
    /// For the scope of a function's parameters, the index of the function.
    pub function: Option<usize>,
    /// In the order in which they are declared.
    pub variables: Vec<Variable>,
}

#[derive(Debug)]
pub(super) struct Variable {
    pub name: String,
    pub declared: Position,
    /// V8 lays these out backward.
    pub is_plain_parameter: bool,
    /// Each use, with the scope that it is in.
    pub uses: Vec<(Position, usize)>,
}

#[derive(Debug, Default)]
pub(super) struct Outline {
    /// By the start of their heads.
    pub functions: Vec<Function>,
    pub scopes: Vec<Scope>,
    /// The names that functions use and the file does not declare.
    pub imports: HashSet<String>,
}

impl Outline {
    pub fn new(text: &str, has_types: bool) -> Self {
        let tokens = Tokens::new(text);
        let mut shapes = functions::find(&tokens, has_types);
        shapes.sort_by_key(|shape| shape.start);
        let mut builder = Builder::new(&tokens);
        builder.nest(&shapes);
        builder.declare_all(&shapes);
        builder.resolve();
        let function = |shape: Shape| {
            let head = tokens.position(shape.start)..tokens.position(shape.body);
            let inner = builder.scope_by_token[shape.parameters] as usize;
            Function { name: shape.name, head, outer: builder.outline.scopes[inner].parent }
        };
        Self { functions: shapes.into_iter().map(function).collect(), ..builder.outline }
    }

    /// The innermost function in whose head this place lies. Heads nest only by the defaults of parameters.
    pub fn function_at(&self, position: Position) -> Option<&Function> {
        let started = &self.functions[..self.functions.partition_point(|function| function.head.start <= position)];
        started.iter().rev().take(4).find(|function| function.head.contains(&position))
    }

    /// A scope and those around it, up to the file's.
    pub fn outward(&self, scope: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(scope), |&scope| (scope > 0).then(|| self.scopes[scope].parent)).take(MAX_DEPTH)
    }
}

struct Builder<'a> {
    tokens: &'a Tokens<'a>,
    outline: Outline,
    scope_by_token: Vec<u32>,
    /// By scope, the one that its `var`s go to.
    hoisting: Vec<usize>,
    /// A scope and a name, to the index of the variable.
    declared: HashMap<(usize, &'a str), usize>,
    declarations: HashSet<usize>,
}

impl<'a> Builder<'a> {
    fn new(tokens: &'a Tokens<'a>) -> Self {
        let outline = Outline { scopes: vec![Scope::default()], ..Outline::default() };
        let (declared, declarations) = Default::default();
        Self { tokens, outline, scope_by_token: Vec::new(), hoisting: vec![0], declared, declarations }
    }

    /// Finds the scope of each token.
    fn nest(&mut self, shapes: &[Shape]) {
        let tokens = self.tokens;
        let functions = shapes.iter().enumerate().filter(|(_, shape)| !shape.is_class);
        let by_parameters: HashMap<_, _> = functions.clone().map(|(index, shape)| (shape.parameters, index)).collect();
        // Unless the parameters are all plain, the body is a scope apart from them.
        let bodies: HashMap<_, _> = functions.map(|(_, shape)| (shape.body, self.is_plain(shape))).collect();
        let mut open = Vec::<(usize, usize)>::new();
        for token in 0..tokens.count() {
            while open.pop_if(|(_, end)| *end < token).is_some() {}
            let (parent, function) = (open.last().map_or(0, |open| open.0), by_parameters.get(&token).copied());
            let body = bodies.get(&token).filter(|_| tokens.text(token) == "{");
            let end = match (function, tokens.text(token)) {
                (Some(function), _) => Some(shapes[function].end),
                (_, "{") if body != Some(&true) => Some(tokens.partner(token)),
                (_, "(") if self.opens_header(token) => Some(self.end_of_statement(tokens.after(token))),
                _ => None,
            };
            if let Some(end) = end {
                let scope = self.outline.scopes.len();
                self.outline.scopes.push(Scope { parent, function, variables: Vec::new() });
                self.hoisting.push(if function.is_some() || body.is_some() { scope } else { self.hoisting[parent] });
                open.push((scope, end));
            }
            self.scope_by_token.push(open.last().map_or(0, |open| open.0 as u32));
        }
    }

    /// Whether this bracket follows `for` or `catch`.
    fn opens_header(&self, bracket: usize) -> bool {
        let word = bracket.wrapping_sub(1 + usize::from(self.tokens.text(bracket.wrapping_sub(1)) == "await"));
        matches!(self.tokens.text(word), "for" | "catch") && !self.tokens.is_member(word)
    }

    fn end_of_statement(&self, first: usize) -> usize {
        let tokens = self.tokens;
        let rest = std::iter::successors(Some(first), |&token| Some(tokens.after(token))).take(MAX_STATEMENT_TOKENS);
        let mut ends = rest.filter_map(|token| match tokens.text(token) {
            "{" if token == first || tokens.text(token - 1) == ")" => Some(tokens.partner(token)),
            text => (text == ";" || tokens.kind(token) == Kind::Close).then_some(token - 1),
        });
        ends.next().unwrap_or(first)
    }

    /// The first token of each item between a bracket and its partner.
    fn items(&self, bracket: usize) -> impl Iterator<Item = usize> + use<'a> {
        let (tokens, end) = (self.tokens, self.tokens.partner(bracket));
        let all = std::iter::successors(Some(bracket + 1), move |&token| Some(tokens.after(token)));
        all.take_while(move |&token| token < end)
            .filter(move |&token| token == bracket + 1 || tokens.text(token - 1) == ",")
    }

    fn is_plain(&self, function: &Shape) -> bool {
        let (tokens, list) = (self.tokens, function.parameters);
        let all = std::iter::successors(Some(list + 1), |&token| Some(tokens.after(token)));
        self.items(list).all(|item| tokens.kind(item) == Kind::Name)
            && all.take_while(|&token| token < tokens.partner(list)).all(|token| tokens.text(token) != "=")
    }

    fn declare_all(&mut self, shapes: &[Shape]) {
        let tokens = self.tokens;
        let functions = shapes.iter().filter(|shape| !shape.is_class);
        let by_parameters: HashMap<_, _> = functions.map(|shape| (shape.parameters, shape)).collect();
        let by_name: HashMap<_, _> = shapes.iter().filter_map(|shape| Some((shape.declared?, shape))).collect();
        for token in 0..tokens.count() {
            let scope = self.scope_by_token[token] as usize;
            if let Some(function) = by_parameters.get(&token) {
                let is_plain = self.is_plain(function);
                match tokens.kind(token) {
                    Kind::Name => self.declare(token, scope, true),
                    _ => self.items(token).for_each(|item| self.declare_pattern(item, scope, is_plain)),
                }
            } else if let Some(shape) = by_name.get(&token) {
                let before = shape.start.wrapping_sub(1);
                let is_statement = matches!(tokens.text(before), "" | ";" | "{" | "export" | "default" | "abstract");
                if is_statement || tokens.ends_value(before) {
                    self.declare(token, scope, false);
                }
                self.declarations.insert(token);
            } else if !tokens.is_member(token) {
                match tokens.text(token) {
                    "var" => self.declare_list(token + 1, self.hoisting[scope]),
                    "let" | "const" => self.declare_list(token + 1, scope),
                    "(" if tokens.text(token.wrapping_sub(1)) == "catch" && self.opens_header(token) => {
                        self.declare_pattern(token + 1, scope, false);
                    }
                    _ => {}
                }
            }
        }
    }

    /// `a = 1, { b } = c`
    fn declare_list(&mut self, first: usize, scope: usize) {
        let (tokens, mut token) = (self.tokens, first);
        while tokens.kind(token) != Kind::Close
            && !matches!(tokens.text(token), ";" | "var" | "let" | "const")
            && (token == first || !starts_statement(tokens, token))
        {
            let next = tokens.after(token);
            // What else follows a comma is the argument of a type.
            let is_declared = matches!(tokens.text(next), "=" | "," | ";" | ":" | "of" | "in" | "}" | "" | "!");
            if (token == first || tokens.text(token - 1) == ",") && (is_declared || tokens.starts_line(next)) {
                self.declare_pattern(token, scope, false);
            }
            token = next;
        }
    }

    fn declare_pattern(&mut self, first: usize, scope: usize, is_plain_parameter: bool) {
        let (tokens, mut waiting) = (self.tokens, vec![first]);
        while let Some(token) = waiting.pop() {
            let is_key = |item: usize| tokens.text(token) == "{" && tokens.text(tokens.after(item)) == ":";
            match tokens.text(token) {
                text if MODIFIERS.contains(&text) && matches!(tokens.kind(token + 1), Kind::Name | Kind::Open) => {
                    waiting.push(token + 1);
                }
                "{" | "[" => {
                    let from = waiting.len();
                    waiting
                        .extend(self.items(token).map(|item| if is_key(item) { tokens.after(item) + 1 } else { item }));
                    waiting[from..].reverse();
                }
                _ if tokens.kind(token) == Kind::Name => self.declare(token, scope, is_plain_parameter),
                _ => {}
            }
        }
    }

    fn declare(&mut self, token: usize, scope: usize, is_plain_parameter: bool) {
        let (name, variables) = (self.tokens.text(token), &mut self.outline.scopes[scope].variables);
        self.declared.entry((scope, name)).or_insert_with(|| {
            self.declarations.insert(token);
            let declared = self.tokens.position(token);
            variables.push(Variable { name: name.to_owned(), declared, is_plain_parameter, uses: Vec::new() });
            variables.len() - 1
        });
    }

    /// Finds the variable that each other name stands for.
    fn resolve(&mut self) {
        let tokens = self.tokens;
        for token in (0..tokens.count()).filter(|&token| tokens.kind(token) == Kind::Name && !tokens.is_member(token)) {
            let is_key = tokens.text(token + 1) == ":" && matches!(tokens.text(token.wrapping_sub(1)), "{" | ",");
            let is_method = tokens.text(token + 1) == "(" && tokens.text(tokens.after(token + 1)) == "{";
            if is_key || is_method || self.declarations.contains(&token) {
                continue;
            }
            let (name, inner) = (tokens.text(token), self.scope_by_token[token] as usize);
            let found =
                self.outline.outward(inner).find_map(|scope| Some((scope, *self.declared.get(&(scope, name))?)));
            match found {
                Some((scope, index)) => {
                    self.outline.scopes[scope].variables[index].uses.push((tokens.position(token), inner))
                }
                None if self.hoisting[inner] > 0 => _ = self.outline.imports.get_or_insert_with(name, str::to_owned),
                None => {}
            }
        }
    }
}

#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn functions_are_named_as_their_authors_would() {
        for (text, names) in [
            ("export default async function* () {} if (a) {} f(b) \n x = y => y", "default, x"),
            (
                "Shop.prototype.open = function () {}; o = { 'a-b'() {}, c: (d) => d, [k]() {} }",
                "Shop.open, a-b, c, [k]",
            ),
            ("class A extends mixin(B) { constructor() {} static set b(c) {} #d = () => {} }", "A, A, set b, #d"),
            ("const f: Map<A, B> = <T,>(a: T): Promise<{ b: 1 }> => a", "f"),
            ("<a onClick={() => 1}>it's</a>; s = `${'}'} function x() {}`; r = /[(]/; t = () => {}", "onClick, t"),
        ] {
            let found: Vec<_> = Outline::new(text, true).functions.into_iter().map(|function| function.name).collect();
            assert_eq!(found.join(", "), names, "{text}");
        }
    }

    const PIECES: &str = "( ) { } [ ] ` ${ ' / \\ => = : , ; . < > * é \n a class function async get var let for catch";

    proptest! {
        #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn scopes_nest_in_any_text(pieces in prop::collection::vec(prop::sample::select(PIECES.split(' ').collect::<Vec<_>>()), 0..24)) {
            for text in [pieces.join(" "), pieces.concat()] {
                let outline = Outline::new(&text, true);
                prop_assert!(outline.scopes.iter().enumerate().skip(1).all(|(index, scope)| scope.parent < index));
                prop_assert!(outline.functions.is_sorted_by_key(|function| function.head.start));
            }
        }
    }
}
