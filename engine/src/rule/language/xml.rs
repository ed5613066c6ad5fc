//! The XML that `/rule/parse` and `/rule/functions` give.

use palomino_protocol::Result;

use super::bind::{bind, check_shape, placed};
use super::parse::parse;
use super::{Node, Pick, Reference, Scope, Slots, Tree, refuse};
use crate::Space;
use crate::rule::deeper;
use crate::rule::function::{Function, Type};

/// The tree of a rule for a cube, with ids.
pub fn rule_xml(definition: &str, space: &Space<'_>) -> Result<String> {
    let mut tree = parse(definition)?;
    bind(&mut tree, space)?;
    Xml::default().rule(&tree, Against::Cube(space))
}

/// The tree of a rule with its names as typed. It may use only these functions and operators.
pub fn unbound_rule_xml(definition: &str, functions: &[&str]) -> Result<String> {
    let tree = parse(definition)?;
    check_shape(&tree)?;
    Xml::default().rule(&tree, Against::Functions(functions))
}

/// A description of every function that rules may call.
pub fn functions_xml() -> Result<String> {
    const ENGLISH: &[(&str, &str)] = &[("language", "english")];
    let mut functions: Vec<_> = Function::all().collect();
    functions.sort_by_key(|(_, function)| function.name);
    let mut xml = Xml::default();
    xml.nest("functions", &[], &functions, |xml, (category, function)| {
        xml.nest("function", &[], [function], |xml, function| {
            xml.text("name", &[], function.name);
            xml.text("category", &[], category);
            xml.text("short-description", ENGLISH, function.about);
            xml.text("long-description", ENGLISH, function.about);
            xml.text("minimal-arguments", &[], &function.least.to_string());
            xml.text("maximal-arguments", &[], &function.most.to_string());
            function.arguments.iter().enumerate().try_for_each(|(index, argument)| {
                let number = [("number", &*index.to_string())];
                xml.nest("argument", &number, [argument], |xml, (kind, about)| {
                    let kind = match kind {
                        Type::Number => "Double",
                        Type::Text => "String",
                        Type::Any => "Any",
                    };
                    xml.text("type", &[], kind);
                    xml.text("description", ENGLISH, about);
                    Ok(())
                })
            })
        })
    })?;
    Ok(xml.out)
}

#[derive(Clone, Copy)]
enum Against<'a> {
    Cube(&'a Space<'a>),
    Functions(&'a [&'a str]),
}

type Attributes<'a> = &'a [(&'a str, &'a str)];

/// A tag a line, indented by two.
#[derive(Default)]
struct Xml {
    out: String,
    depth: usize,
}

impl Xml {
    fn rule(mut self, tree: &Tree, against: Against<'_>) -> Result<String> {
        let path: Attributes<'_> = match tree.scope {
            Scope::All => &[],
            Scope::Base => &[("path", "base")],
            Scope::Consolidated => &[("path", "none-base")],
        };
        self.nest("rule", path, [tree], |xml, tree| {
            let node = |xml: &mut Self, node| xml.node(node, against);
            xml.area("destination", &tree.target, against)?;
            xml.nest("definition", &[], [&tree.body], node)?;
            if !tree.markers.is_empty() {
                xml.nest("external-markers", &[], &tree.markers, node)?;
            }
            Ok(())
        })?;
        Ok(self.out)
    }

    fn node(&mut self, node: &Node, against: Against<'_>) -> Result<()> {
        match node {
            Node::Number(value) => self.text("double", &[], &super::spelt(*value)),
            Node::Text(text) => self.text("string", &[], text),
            Node::Variable(name, _) => self.text("variable", &[], name),
            Node::Source(slots) => self.area("source", slots, against)?,
            Node::Marker(slots) => self.area("marker", slots, against)?,
            Node::Call(name, arguments) => self.call(name, arguments, against)?,
            Node::Operation(operator, operands) => {
                self.call(operator.sign, &**operands, against)?;
            }
        }
        Ok(())
    }

    fn call(&mut self, name: &str, arguments: &[Node], against: Against<'_>) -> Result<()> {
        if let Against::Functions(allowed) = against
            && !allowed.iter().any(|other| other.eq_ignore_ascii_case(name))
        {
            return Err(refuse(format!("{name} is not among the functions given")));
        }
        let argument = |xml: &mut Self, node| deeper(|| xml.node(node, against));
        self.nest("function", &[("name", name)], arguments, argument)
    }

    fn area(&mut self, tag: &str, slots: &Slots, against: Against<'_>) -> Result<()> {
        let Against::Cube(space) = against else {
            return self.nest(tag, &[], slots, |xml, slot| {
                let dimension = slot.as_ref().and_then(|item| item.dimension.as_ref());
                let element = slot.as_ref().and_then(|item| match &item.pick {
                    Pick::Element(element) => Some(element),
                    Pick::Offset(_) => None,
                });
                let mut attributes = Vec::new();
                for (key, reference) in [("id", dimension), ("restriction", element)] {
                    match reference {
                        Some(Reference::Name(name)) => attributes.push((key, name.as_str())),
                        Some(Reference::Id(_)) => {
                            return Err(refuse("an area of ids needs a cube"));
                        }
                        None => {}
                    }
                }
                xml.start("dimension", &attributes, "/>\n");
                Ok(())
            });
        };
        let picks: Vec<_> = placed(slots, space).collect();
        self.nest(tag, &[], space.dimensions().iter().enumerate(), |xml, (place, dimension)| {
            let id = dimension.id().to_string();
            let pick = match picks.iter().find(|(other, _)| *other == place) {
                Some((_, Pick::Element(Reference::Id(id)))) => {
                    Some(("restriction", id.to_string()))
                }
                Some((_, Pick::Offset(steps))) => Some(("offset", steps.to_string())),
                _ => None,
            };
            let mut attributes = vec![("id", id.as_str())];
            attributes.extend(pick.as_ref().map(|(key, value)| (*key, value.as_str())));
            xml.start("dimension", &attributes, "/>\n");
            Ok(())
        })
    }

    fn nest<T>(
        &mut self,
        tag: &str,
        attributes: Attributes<'_>,
        children: impl IntoIterator<Item = T>,
        write: impl Fn(&mut Self, T) -> Result<()>,
    ) -> Result<()> {
        self.start(tag, attributes, ">\n");
        self.depth += 1;
        children.into_iter().try_for_each(|child| write(self, child))?;
        self.depth -= 1;
        self.start(&format!("/{tag}"), &[], ">\n");
        Ok(())
    }

    fn text(&mut self, tag: &str, attributes: Attributes<'_>, text: &str) {
        self.start(tag, attributes, ">");
        self.escaped(text);
        self.out.extend(["</", tag, ">\n"]);
    }

    fn start(&mut self, tag: &str, attributes: Attributes<'_>, end: &str) {
        // A bounded indent keeps the XML of a deep rule in proportion to its text.
        self.out.extend([&"  ".repeat(self.depth.min(100)), "<", tag]);
        for (key, value) in attributes {
            self.out.extend([" ", key, "=\""]);
            self.escaped(value);
            self.out.push('"');
        }
        self.out += end;
    }

    fn escaped(&mut self, text: &str) {
        for letter in text.chars() {
            match letter {
                '<' => self.out += "&lt;",
                '>' => self.out += "&gt;",
                '&' => self.out += "&amp;",
                '"' => self.out += "&quot;",
                '\'' => self.out += "&apos;",
                _ => self.out.push(letter),
            }
        }
    }
}
