//! Finds the functions and classes among a file's tokens, and what they are called.

use super::tokens::{Kind, Tokens};

/// The tokens that a type, or a function's one expression, is followed through. A bracketed stretch counts as one.
const MAX_TYPE_TOKENS: usize = 64;
const MAX_EXPRESSION_TOKENS: usize = 1024;

const STATEMENT_WORDS: &[&str] = &["if", "for", "while", "switch", "catch", "with", "await", "return"];

/// A function or a class, by its tokens.
#[derive(Debug)]
pub(super) struct Shape {
    pub is_class: bool,
    pub start: usize,
    /// The name that follows `function` or `class`.
    pub declared: Option<usize>,
    /// The bracket before the parameters, or the only parameter. For a class, the same as `body`.
    pub parameters: usize,
    pub body: usize,
    /// The last token.
    pub end: usize,
    /// Empty if nothing names it.
    pub name: String,
}

/// `has_types` is for TypeScript, whose `(a): b =>` would be part of a condition in JavaScript.
pub(super) fn find(tokens: &Tokens, has_types: bool) -> Vec<Shape> {
    let finder = Finder { tokens, has_types };
    let mut shapes: Vec<Shape> = Vec::new();
    // The classes around the token, by their index.
    let mut classes = Vec::<usize>::new();
    for token in 0..tokens.count() {
        while classes.pop_if(|class| shapes[*class].end < token).is_some() {}
        let shape = match tokens.text(token) {
            "class" if !tokens.is_member(token) => finder.class(token),
            "(" if classes.last().is_none_or(|&class| tokens.after(token) != shapes[class].body) => {
                finder.listed(token)
            }
            _ if tokens.kind(token) == Kind::Name && tokens.text(token + 1) == "=>" => finder.bare_arrow(token),
            _ => None,
        };
        // A return type before an arrow is no parameter.
        let Some(mut shape) = shape.filter(|shape| shapes.last().is_none_or(|last| last.body != shape.body)) else {
            continue;
        };
        if let Some(&class) = classes.last().filter(|_| shape.name == "constructor") {
            shape.name = shapes[class].name.clone();
        }
        classes.extend(shape.is_class.then_some(shapes.len()));
        shapes.push(shape);
    }
    shapes
}

struct Finder<'a> {
    tokens: &'a Tokens<'a>,
    has_types: bool,
}

impl Finder<'_> {
    fn before(&self, token: usize) -> &str {
        self.tokens.text(token.wrapping_sub(1))
    }

    fn class(&self, start: usize) -> Option<Shape> {
        let tokens = self.tokens;
        let is_name = tokens.kind(start + 1) == Kind::Name;
        let heading = std::iter::successors(Some(start + 1), |&token| Some(tokens.after(token)));
        let mut heading = heading.take(MAX_TYPE_TOKENS).take_while(|&token| tokens.kind(token) != Kind::Close);
        let body = heading.find(|&token| tokens.text(token) == "{" && !matches!(self.before(token), "<" | ","))?;
        let declared =
            Some(start + 1).filter(|&name| is_name && !matches!(tokens.text(name), "extends" | "implements"));
        let name = declared.map_or_else(|| self.given_name(start), |name| tokens.text(name).to_owned());
        let end = tokens.partner(body);
        (is_name || body == start + 1).then_some(Shape {
            is_class: true,
            start,
            declared,
            parameters: body,
            body,
            end,
            name,
        })
    }

    fn bare_arrow(&self, parameter: usize) -> Option<Shape> {
        Some(self.arrow(parameter, parameter, parameter + 2))
    }

    /// The function whose parameters this bracket opens.
    fn listed(&self, parameters: usize) -> Option<Shape> {
        let tokens = self.tokens;
        let (first, sign) =
            (self.before_type_parameters(parameters), self.after_return_type(tokens.after(parameters))?);
        let word = first.wrapping_sub(1);
        if tokens.text(sign) == "=>" {
            let is_call = tokens.ends_value(word) && tokens.text(word) != "async" && !tokens.starts_line(first);
            return (!is_call).then(|| self.arrow(first, parameters, sign + 1));
        }
        let shape = |start, declared, name| {
            Some(Shape { is_class: false, start, declared, parameters, body: sign, end: tokens.partner(sign), name })
        };
        let keyword = |last: usize| {
            let last = last.wrapping_sub(usize::from(tokens.text(last) == "*"));
            (tokens.text(last) == "function").then(|| last - usize::from(self.before(last) == "async"))
        };
        match (keyword(word), keyword(word.wrapping_sub(1)), tokens.kind(word)) {
            _ if tokens.text(sign) != "{" || first == 0 => None,
            (Some(start), ..) => shape(start, None, self.given_name(start)),
            (_, Some(start), Kind::Name) => shape(start, Some(word), tokens.text(word).to_owned()),
            (.., Kind::Name) if STATEMENT_WORDS.contains(&tokens.text(word)) || tokens.is_member(word) => None,
            (.., Kind::Name | Kind::Literal) => {
                let (modifier, name) = (self.before(word), unquoted(tokens.text(word)));
                let start = word - usize::from(matches!(modifier, "get" | "set" | "async" | "static" | "*"));
                shape(start, None, if matches!(modifier, "get" | "set") { format!("{modifier} {name}") } else { name })
            }
            _ if tokens.text(word) == "]" => {
                let start = tokens.partner(word);
                shape(start, None, (start..=word).take(MAX_TYPE_TOKENS).map(|token| tokens.text(token)).collect())
            }
            _ => None,
        }
    }

    fn arrow(&self, first: usize, parameters: usize, body: usize) -> Shape {
        let start = first - usize::from(self.before(first) == "async");
        let end = if self.tokens.text(body) == "{" { self.tokens.partner(body) } else { self.end_of_expression(body) };
        Shape { is_class: false, start, declared: None, parameters, body, end, name: self.given_name(start) }
    }

    fn end_of_expression(&self, first: usize) -> usize {
        let (tokens, mut token, mut conditions) = (self.tokens, first, 0);
        for _ in 0..MAX_EXPRESSION_TOKENS {
            match tokens.text(token) {
                "?" => conditions += 1,
                ":" if conditions > 0 => conditions -= 1,
                "," | ";" | ":" => break,
                _ if tokens.kind(token) == Kind::Close || token > first && starts_statement(tokens, token) => break,
                _ => {}
            }
            token = tokens.after(token);
        }
        token - 1
    }

    /// The `<` of the `<T>` before a bracket, or else the bracket.
    fn before_type_parameters(&self, bracket: usize) -> usize {
        let mut depth = 0;
        let is_start = |&token: &usize| {
            depth += i32::from(self.tokens.text(token) == ">") - i32::from(self.tokens.text(token) == "<");
            depth == 0
        };
        let has_any = self.has_types && self.before(bracket) == ">";
        (0..bracket).rev().take(if has_any { MAX_TYPE_TOKENS } else { 0 }).find(is_start).unwrap_or(bracket)
    }

    /// The `{` or `=>` after a list of parameters.
    fn after_return_type(&self, first: usize) -> Option<usize> {
        let (tokens, mut token, mut depth) = (self.tokens, first, 0);
        for _ in 0..if self.has_types && tokens.text(first) == ":" { MAX_TYPE_TOKENS } else { 1 } {
            match tokens.text(token) {
                "<" => depth += 1,
                ">" => depth -= 1,
                "{" if matches!(self.before(token), ":" | "|" | "&") => {}
                "{" | "=>" if depth == 0 => return Some(token),
                "," | ";" | "=" if depth == 0 => break,
                _ if tokens.kind(token) == Kind::Close => break,
                _ => {}
            }
            token = tokens.after(token);
        }
        None
    }

    /// The variable, property or attribute whose value starts at this token.
    fn given_name(&self, start: usize) -> String {
        let tokens = self.tokens;
        let is_attribute = self.before(start) == "{" && self.before(start - 1) == "=";
        let sign = start.wrapping_sub(1 + usize::from(is_attribute));
        let last = sign.wrapping_sub(1);
        match (tokens.text(sign), tokens.kind(last)) {
            ("default", _) => "default".to_owned(),
            (":", Kind::Name | Kind::Literal) if matches!(self.before(last), "{" | ",") => unquoted(tokens.text(last)),
            ("=", _) if !is_attribute && let Some(name) = self.typed_variable(sign) => tokens.text(name).to_owned(),
            ("=", Kind::Name) => {
                let owner = |&part: &usize| Some(part.wrapping_sub(2)).filter(|_| tokens.is_member(part));
                let parts =
                    std::iter::successors(Some(last), owner).take_while(|&part| tokens.kind(part) == Kind::Name);
                let says_more = |part: &&str| !matches!(*part, "this" | "prototype" | "module" | "exports");
                let mut parts: Vec<_> =
                    parts.take(MAX_TYPE_TOKENS).map(|part| tokens.text(part)).filter(says_more).collect();
                parts.reverse();
                parts.join(".")
            }
            _ => String::new(),
        }
    }

    /// The name in `name: Type =`.
    fn typed_variable(&self, sign: usize) -> Option<usize> {
        let (tokens, mut token, mut depth) = (self.tokens, sign, 0);
        for _ in 0..if self.has_types { MAX_TYPE_TOKENS } else { 0 } {
            if tokens.starts_line(token) {
                break;
            }
            token = tokens.partner(token - 1).min(token - 1);
            match tokens.text(token) {
                ">" => depth += 1,
                "<" => depth -= 1,
                ":" => return token.checked_sub(1).filter(|&name| tokens.kind(name) == Kind::Name),
                "," | ";" | "=" if depth == 0 => break,
                _ if tokens.kind(token) == Kind::Open && tokens.partner(token) > sign => break,
                _ => {}
            }
        }
        None
    }
}

/// Whether a statement begins here though no semicolon came before.
pub(super) fn starts_statement(tokens: &Tokens, token: usize) -> bool {
    tokens.starts_line(token)
        && tokens.kind(token) == Kind::Name
        && tokens.ends_value(token.wrapping_sub(1))
        && !matches!(tokens.text(token), "in" | "instanceof" | "as" | "satisfies")
}

fn unquoted(text: &str) -> String {
    text.trim_matches(['"', '\'']).to_owned()
}
