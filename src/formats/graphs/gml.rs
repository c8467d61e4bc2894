//! GML: keys, each with a number, a string, or a bracketed list of more keys.

use quick_xml::escape::unescape;

use super::draft::{Draft, Naming};
use super::element::{Element, Shape};
use crate::formats::error::quoted;
use crate::formats::network::Network;
use crate::formats::window::Window;
use crate::formats::{ReadError, Result, Summary};

/// Whether a line of `start` opens the list `graph`.
pub(super) fn starts_a_graph(start: &[u8]) -> bool {
    let line_starts = std::iter::once(0).chain(memchr::memchr2_iter(b'\n', b'\r', start));
    line_starts
        .filter_map(|place| start[place..].trim_ascii_start().split_at_checked("graph".len()))
        .any(|(word, rest)| {
            word.eq_ignore_ascii_case(b"graph") && rest.trim_ascii_start().starts_with(b"[")
        })
}

pub(super) fn read(window: &mut Window, network: &mut Network) -> Result<()> {
    network.summary = Summary::new("gml");
    let mut draft = Draft::default();
    read_lists(window, &mut draft, network).map_err(|error| error.at(window.line()))?;
    draft.finish(Naming::LabelsIfUnique, |_| false, network)
}

fn read_lists(window: &mut Window, draft: &mut Draft, network: &mut Network) -> Result<()> {
    const IN_GRAPH: usize = 1;
    const IN_ELEMENT: usize = 2;
    let blank = Element::new(network.options);
    let mut element = blank.clone();
    let mut open: Option<(Shape, u64)> = None;
    let (mut depth, mut key) = (0, String::new());
    loop {
        match token(window)? {
            Token::Text(word) if word.starts_with(char::is_alphabetic) => word.clone_into(&mut key),
            Token::Close if depth > 0 => {
                if let Some((shape, line)) = open.take_if(|_| depth == IN_ELEMENT) {
                    element.add(shape, line, draft, network)?;
                }
                depth -= 1;
                continue;
            }
            Token::End if depth == 0 => return Ok(()),
            Token::End => return Err(ReadError::malformed("the GML ends before its last `]`")),
            _ => return Err(ReadError::malformed("not valid GML: expected a key")),
        }
        key.make_ascii_lowercase();
        match (token(window)?, depth, key.as_str()) {
            (Token::Open, ..) => {
                if let (IN_GRAPH, "node" | "edge") = (depth, key.as_str()) {
                    open = Some((
                        if key == "node" { Shape::Node } else { Shape::Edge },
                        window.line(),
                    ));
                    element.reset(&blank);
                }
                depth += 1;
                network.limits.check_nesting(depth)?;
            }
            (Token::Text(value), IN_GRAPH, "directed") => {
                network.directed = value != "0" && !value.eq_ignore_ascii_case("false")
            }
            (Token::Text(value), IN_ELEMENT, _)
                if let Some(attribute) = element.attribute(&key) =>
            {
                let text = element.text(attribute);
                // networkx writes a list as a repeated key.
                if !text.is_empty() {
                    text.push(',');
                }
                // GML writes whatever is not ASCII as an entity, but a bare `&` is common too.
                text.push_str(&unescape(value).unwrap_or(value.into()));
                network.limits.check_record(text.len())?;
            }
            (Token::Text(_), ..) => {}
            (Token::Close | Token::End, ..) => {
                let key = quoted(&key);
                return Err(ReadError::malformed(format!(
                    "not valid GML: the key {key} has no value"
                )));
            }
        }
    }
}

enum Token<'a> {
    Open,
    Close,
    /// A key, a number, or a string without its quotes.
    Text(&'a str),
    End,
}

fn token<'a>(window: &'a mut Window) -> Result<Token<'a>> {
    while window.skip_space()? == Some(b'#') {
        window.skip_line()?;
    }
    let ends_word = |byte: &u8| byte.is_ascii_whitespace() || matches!(byte, b'[' | b']' | b'"');
    let length = match window.pending().first() {
        None => return Ok(Token::End),
        Some(b'[' | b']') => 1,
        Some(b'"') => window.find(1, |bytes| memchr::memchr(b'"', bytes))? + 1,
        Some(_) => window.find(0, |bytes| bytes.iter().position(ends_word))?,
    };
    window.limits.check_record(length)?;
    if length > window.pending().len() {
        return Err(ReadError::malformed("a quote opens here and is never closed"));
    }
    window.advance(length);
    Ok(match window.just_read(length) {
        "[" => Token::Open,
        "]" => Token::Close,
        text => Token::Text(text.trim_matches('"')),
    })
}
