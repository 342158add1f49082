//! A module's header, variables and functions.

use crate::{
    Alias, Constant, Function, Initial, Linkage, MAX_DEPTH, MAX_VARIABLE_BYTES, Module, Result,
    Signature, Space, Tokens, Type, Variable,
};

const MAX_ALIGNMENT: u32 = 1 << 16;

/// The directives of a function that only guide NVIDIA's assembler.
const HINTS: [&str; 7] = [
    ".noreturn",
    ".maxnreg",
    ".minnctapersm",
    ".maxnctapersm",
    ".maxclusterrank",
    ".abi_preserve",
    ".abi_preserve_control",
];

impl<'a> Tokens<'a> {
    pub fn module(&mut self) -> Result<Module<'a>> {
        self.header()?;
        let mut module = Module::default();
        while !self.peek().is_empty() {
            let line = self.line();
            if self.accept(".file") {
                module.files.insert(self.count()?, self.string()?);
                self.skip_rest_of_line();
            } else if self.accept(".section") {
                // It has debug information, in which no brace is opened.
                while !self.peek().is_empty() && self.peek() != "}" {
                    self.take();
                }
                self.expect("}")?;
            } else if self.accept(".pragma") {
                self.pragma()?;
            } else if self.accept(".alias") {
                let (name, (), target) = (self.name()?, self.expect(",")?, self.name()?);
                module.aliases.push(Alias { line, name, target });
            } else if !self.accept(";") {
                let linkage = self.linkage();
                match self.peek() {
                    ".entry" | ".func" => module.functions.push(self.function(linkage)?),
                    _ => module.variables.extend(self.variables(linkage)?),
                }
            }
        }
        Ok(module)
    }

    fn header(&mut self) -> Result<()> {
        self.expect(".version")?;
        self.constant()?;
        self.expect(".target")?;
        self.name()?;
        while self.accept(",") {
            if !["debug", "texmode_unified", "texmode_independent"].contains(&self.peek()) {
                return Err(self.expected("`debug` or a texture mode"));
            }
            self.take();
        }
        match self.accept(".address_size") && self.accept("64") {
            true => Ok(()),
            false => Err(self.expected("`.address_size 64`")),
        }
    }

    fn linkage(&mut self) -> Linkage {
        let linkage = match self.peek() {
            ".visible" => Linkage::Visible,
            ".weak" | ".common" => Linkage::Weak,
            ".extern" => Linkage::Extern,
            _ => return Linkage::Internal,
        };
        self.take();
        linkage
    }

    fn function(&mut self, linkage: Linkage) -> Result<Function<'a>> {
        let (line, is_kernel) = (self.line(), self.take() == ".entry");
        let ((name, signature), max_threads) = (self.signature()?, self.function_directives()?);
        let body = match self.peek() {
            "{" => Some(self.body()?),
            _ => self.expect(";").map(|()| None)?,
        };
        Ok(Function { line, name, linkage, is_kernel, signature, max_threads, body })
    }

    /// A name, between lists of results and parameters that may each be left out.
    pub fn signature(&mut self) -> Result<(&'a str, Signature<'a>)> {
        let (results, name, parameters) = (self.parameters()?, self.name()?, self.parameters()?);
        Ok((name, Signature { results, parameters }))
    }

    fn parameters(&mut self) -> Result<Vec<Variable<'a>>> {
        if !self.accept("(") {
            return Ok(Vec::new());
        }
        self.list(")", |tokens| {
            if !matches!(tokens.peek(), ".param" | ".reg") {
                return Err(tokens.expected("`.param` or `.reg`"));
            }
            let pattern = tokens.qualifiers(Linkage::Internal)?;
            tokens.declarator(pattern)
        })
    }

    /// Gives the most threads in a group.
    pub fn function_directives(&mut self) -> Result<Option<u32>> {
        let mut max_threads = None;
        loop {
            match self.peek() {
                ".maxntid" | ".reqntid" => max_threads = Some(self.directive_product()?),
                hint if HINTS.contains(&hint) => _ = self.directive_product()?,
                ".pragma" => {
                    self.take();
                    self.pragma()?;
                }
                other if other.starts_with('.') => {
                    return Err(self.error(format!("the directive {other} is not supported")));
                }
                _ => return Ok(max_threads),
            }
        }
    }

    fn directive_product(&mut self) -> Result<u32> {
        let mut product = if self.take() == ".noreturn" { 1 } else { self.count()? };
        while self.accept(",") {
            product = product.saturating_mul(self.count()?);
        }
        Ok(product)
    }

    /// One declaration, with its semicolon.
    pub fn variables(&mut self, linkage: Linkage) -> Result<Vec<Variable<'a>>> {
        let pattern = self.qualifiers(linkage)?;
        self.list(";", |tokens| tokens.declarator(pattern.clone()))
    }

    /// A variable that has all but its name and what follows that.
    fn qualifiers(&mut self, linkage: Linkage) -> Result<Variable<'a>> {
        let space = self.peek().strip_prefix('.').and_then(Space::parse);
        let space = space.ok_or_else(|| self.expected("a declaration"))?;
        self.take();
        let (mut ty, mut vector, mut alignment, mut is_pointer) = (None, 1, 1, false);
        while let Some(word) = self.peek().strip_prefix('.') {
            let refusal = self.error(format!("`.{word}` is not supported in a declaration"));
            self.take();
            match word {
                "v2" => vector = 2,
                "v4" => vector = 4,
                // What follows this describes the memory that it points to.
                "ptr" => is_pointer = true,
                "align" if is_pointer => _ = self.count()?,
                _ if is_pointer && Space::parse(word).is_some() => {}
                "align" => alignment = self.count()?,
                "attribute" => ["(", ".managed", ")"].iter().try_for_each(|it| self.expect(it))?,
                _ => ty = Some(Type::parse(word).ok_or(refusal)?),
            }
        }
        let ty = ty.ok_or_else(|| self.expected("a type"))?;
        if !alignment.is_power_of_two() || alignment > MAX_ALIGNMENT {
            let why = format!("expected a power of two up to {MAX_ALIGNMENT}");
            return Err(self.error(format!("the alignment is {alignment}; {why}")));
        }
        let alignment = alignment.max(ty.bits().div_ceil(8) * vector);
        let (line, name, run, length, initial) = (0, "", None, None, Vec::new());
        Ok(Variable { line, name, linkage, space, ty, vector, alignment, run, length, initial })
    }

    fn declarator(&mut self, pattern: Variable<'a>) -> Result<Variable<'a>> {
        let mut it = Variable { line: self.line(), name: self.name()?, ..pattern };
        if self.accept("<") {
            it.run = Some(self.count()?);
            return self.expect(">").map(|()| it);
        }
        let mut dimensions = Vec::new();
        while dimensions.len() < MAX_DEPTH && self.accept("[") {
            dimensions.push(if self.peek() == "]" { 0 } else { self.integer()? as u64 });
            self.expect("]")?;
        }
        let rank = dimensions.len();
        if self.accept("=") {
            dimensions.extend((it.vector > 1).then_some(u64::from(it.vector)));
            let rows = self.initialiser(&dimensions, 0, &mut it.initial)?;
            dimensions.first_mut().into_iter().filter(|it| **it == 0).for_each(|it| *it = rows);
        }
        it.length = (rank > 0).then(|| product(&dimensions[..rank]));
        if it.bytes() > MAX_VARIABLE_BYTES {
            return Err(self.error(format!("{} has more than {MAX_VARIABLE_BYTES} bytes", it.name)));
        }
        let room = it.length.unwrap_or(1) * u64::from(it.vector);
        if it.initial.last().is_some_and(|&(last, _)| last >= room) {
            return Err(self.error(format!("{} has more first values than elements", it.name)));
        }
        Ok(it)
    }

    /// Reads the values of the part that starts at element `first`, and gives its number of rows.
    fn initialiser(
        &mut self,
        dimensions: &[u64],
        first: u64,
        all: &mut Vec<(u64, Initial<'a>)>,
    ) -> Result<u64> {
        let Some((&most, inner)) = dimensions.split_first() else {
            all.push((first, self.initial()?));
            return Ok(1);
        };
        self.expect("{")?;
        let (mut rows, stride) = (0u64, product(inner));
        self.list("}", |tokens| {
            if rows == most && most != 0 {
                return Err(tokens.error(format!("there are more than {most} values")));
            }
            let start = first.saturating_add(rows.saturating_mul(stride));
            rows += 1;
            tokens.nested(|it| it.initialiser(inner, start, all)).map(drop)
        })?;
        Ok(rows)
    }

    fn initial(&mut self) -> Result<Initial<'a>> {
        if self.is_at_name() && self.peek() != "WARP_SZ" {
            let mut name = self.take();
            // Global and constant addresses are generic ones anyway.
            if name == "generic" && self.accept("(") {
                name = self.name()?;
                self.expect(")")?;
            }
            return Ok(Initial::Address(name, self.offset()?.unwrap_or(0)));
        }
        let number = self.constant()?;
        if !self.accept("(") {
            return Ok(Initial::Constant(number));
        }
        let byte = (0..8).find(|byte| number == Constant::Integer(0xff << (8 * byte)));
        let (inner, ()) = (self.nested(Self::initial)?, self.expect(")")?);
        match (byte, inner) {
            (Some(byte), Initial::Address(name, offset)) => {
                Ok(Initial::AddressByte(name, offset, byte))
            }
            (Some(byte), Initial::Constant(Constant::Integer(value))) => {
                Ok(Initial::Constant(Constant::Integer(value >> (8 * byte) & 0xff)))
            }
            _ => Err(self.error("a mask must pick one byte of an integer or address".into())),
        }
    }
}

fn product(dimensions: &[u64]) -> u64 {
    dimensions.iter().fold(1, |product, &length| product.saturating_mul(length))
}
