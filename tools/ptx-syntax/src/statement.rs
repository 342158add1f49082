//! The statements of a function, and their operands.

use crate::{
    Instruction, Linkage, MAX_DEPTH, Operand, Result, Space, Statement, StatementKind, Tokens,
};

impl<'a> Tokens<'a> {
    /// A block with its braces.
    pub fn body(&mut self) -> Result<Vec<Statement<'a>>> {
        let (mut statements, mut depth) = (Vec::new(), 0);
        loop {
            match self.peek() {
                "{" if depth == MAX_DEPTH => {
                    return Err(self.error(format!("this is nested more than {MAX_DEPTH} deep")));
                }
                "{" => depth += 1,
                "}" => depth -= 1,
                _ => {}
            }
            self.statement(&mut statements)?;
            if depth == 0 {
                return Ok(statements);
            }
        }
    }

    pub fn statement(&mut self, all: &mut Vec<Statement<'a>>) -> Result<()> {
        let line = self.line();
        let mut add = |kind| all.push(Statement { line, kind });
        if self.accept("{") {
            add(StatementKind::Open);
        } else if self.accept("}") {
            add(StatementKind::Close);
        } else if self.accept(".pragma") {
            self.pragma()?;
        } else if self.accept(".loc") {
            add(StatementKind::Source(self.count()?, self.count()?));
            self.count()?;
            if self.peek() == "," {
                self.skip_rest_of_line();
            }
        } else if self.peek().strip_prefix('.').and_then(Space::parse).is_some() {
            let variables = self.variables(Linkage::Internal)?;
            variables.into_iter().for_each(|it| add(StatementKind::Variable(Box::new(it))));
        } else if self.accept(".extern") {
            let variables = self.variables(Linkage::Extern)?;
            variables.into_iter().for_each(|it| add(StatementKind::Variable(Box::new(it))));
        } else if self.accept("@") {
            let (guard, name) = (self.predicate()?, self.name()?);
            add(self.instruction(Some(guard), name)?);
        } else if !self.accept(";") {
            let name = self.name().map_err(|_| self.expected("an instruction"))?;
            add(if self.accept(":") {
                self.labelled(name)?
            } else {
                self.instruction(None, name)?
            });
        }
        Ok(())
    }

    /// Every pragma is a hint.
    pub fn pragma(&mut self) -> Result<()> {
        self.list(";", Self::string).map(drop)
    }

    pub fn string(&mut self) -> Result<&'a str> {
        let text = self.peek().strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        text.ok_or_else(|| self.expected("a string")).inspect(|_| _ = self.take())
    }

    fn labelled(&mut self, name: &'a str) -> Result<StatementKind<'a>> {
        if self.accept(".callprototype") {
            let (_, signature) = self.signature()?;
            self.function_directives()?;
            self.expect(";").map(|()| StatementKind::Prototype(name, signature))
        } else if self.accept(".branchtargets") || self.accept(".calltargets") {
            Ok(StatementKind::Targets(name, self.list(";", Self::name)?))
        } else {
            Ok(StatementKind::Label(name))
        }
    }

    fn instruction(
        &mut self,
        guard: Option<Operand<'a>>,
        name: &'a str,
    ) -> Result<StatementKind<'a>> {
        let mut modifiers = Vec::new();
        while self.peek().starts_with('.') {
            modifiers.push(&self.take()[1..]);
        }
        let operands = self.list(";", |tokens| {
            if name == "call" && tokens.accept("(") {
                return tokens.list(")", Self::operand).map(Operand::List);
            }
            let first = tokens.operand()?;
            Ok(match tokens.accept("|") {
                true => Operand::Pair(Box::new([first, tokens.operand()?])),
                false => first,
            })
        })?;
        Ok(StatementKind::Instruction(Instruction { guard, name, modifiers, operands }))
    }

    fn predicate(&mut self) -> Result<Operand<'a>> {
        let kind = if self.accept("!") { Operand::Not } else { Operand::Name };
        self.name().map(kind)
    }

    fn operand(&mut self) -> Result<Operand<'a>> {
        if self.accept("{") {
            return self.nested(|it| it.list("}", Self::operand)).map(Operand::List);
        } else if self.accept("[") {
            return self.nested(|it| it.list("]", Self::operand)).map(Operand::Memory);
        } else if self.accept("_") {
            return Ok(Operand::Sink);
        }
        let mut ahead = self.clone();
        if ahead.accept("!") && ahead.is_at_name() {
            return self.predicate();
        }
        if !self.is_at_name() || self.peek() == "WARP_SZ" {
            return self.constant().map(Operand::Constant);
        }
        let name = self.take();
        let components = [[".x", ".r"], [".y", ".g"], [".z", ".b"], [".w", ".a"]];
        if let Some(index) = components.iter().position(|names| names.contains(&self.peek())) {
            self.take();
            return Ok(Operand::Component(name, index as u32));
        }
        if self.accept("[") {
            let index = self.integer()?;
            return self.expect("]").map(|()| Operand::Element(name, index));
        }
        Ok(self.offset()?.map_or(Operand::Name(name), |offset| Operand::Offset(name, offset)))
    }
}
