//! The functions of `library.hpp`: their types, and the names by which modules ask for them.

use crate::ir::Type;

/// The functions, by result and parameters. `T` is `float` or `double`, and all its uses agree.
const FUNCTIONS: [(&str, &str, &str); 24] = [
    (
        "T",
        "T",
        "acos acosh asin asinh atan atanh cbrt ceil cos cosh cospi erf erfc exp exp10 exp2 expm1 \
         fabs floor fractional_part j0 j1 lgamma log log10 log1p log2 logb nearbyint rcbrt rcp_rn \
         rint round rsqrt saturate sin sinh sinpi sqrt tan tanh tgamma trunc y0 y1",
    ),
    (
        "T",
        "T,T",
        "add_rn atan2 copysign div_rn fdim fmax fmin fmod hypot mul_rn nextafter pow remainder \
         rhypot sub_rn",
    ),
    ("T", "T", SPECIAL),
    ("T", "int,T", "jn yn"),
    ("T", "T,T,T", "fma"),
    ("T", "T,int", "ldexp powi scalbn"),
    ("T", "T,int*", "frexp"),
    ("T", "T,T*", "modf"),
    ("T", "T,T,int*", "remquo"),
    ("void", "T,T*,T*", "sincos sincospi"),
    ("int", "T", "ilogb isfinite isinf isnan signbit"),
    ("long", "T", "llrint llround"),
    (
        "float",
        "float",
        "fast_cos fast_exp fast_exp10 fast_exp2 fast_log fast_log10 fast_log2 fast_sin fast_tan \
         fast_tanh",
    ),
    ("float", "float,float", "fast_fdivide fast_pow"),
    ("void", "float,float*,float*", "fast_sincos"),
    ("int", "int", "abs brev clz ffs popc"),
    ("int", "int,int", "max min mul24 mulhi umax umin umul24 umulhi"),
    ("int", "long", "clzll ffsll popcll"),
    ("long", "long", "brevll llabs"),
    ("long", "long,long", "llmax llmin mul64hi ullmax ullmin umul64hi"),
    ("int", "float", "float_as_int"),
    ("float", "int", "int_as_float"),
    ("long", "double", "double_as_longlong"),
    ("double", "long", "longlong_as_double"),
];

/// The names in libdevice and C that do not follow the rule of a final `f` for `float`: ours, then
/// theirs for `float` and for `double`.
const IRREGULAR: [(&str, &str, &str); 13] = [
    ("add_rn", "fadd_rn", "dadd_rn"),
    ("div_rn", "fdiv_rn", "ddiv_rn"),
    ("fma", "fmaf_rn", "fma_rn"),
    ("isfinite", "finitef", "isfinited"),
    ("isinf", "isinff", "isinfd"),
    ("isnan", "isnanf", "isnand"),
    ("llrint", "lrintf", "lrint"),
    ("llround", "lroundf", "lround"),
    ("mul_rn", "fmul_rn", "dmul_rn"),
    ("rcp_rn", "frcp_rn", "drcp_rn"),
    ("signbit", "signbitf", "signbitd"),
    ("sqrt", "fsqrt_rn", "dsqrt_rn"),
    ("sub_rn", "fsub_rn", "dsub_rn"),
];

/// The special functions that CUDA adds to C's.
const SPECIAL: &str = "cyl_bessel_i0 cyl_bessel_i1 erfcinv erfcx erfinv normcdf normcdfinv";
const NOT_IN_C: [&str; 6] = ["powi", "rcbrt", "rhypot", "rsqrt", "saturate", "sincospi"];

/// One function, for one type.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Instance {
    name: &'static str,
    result: &'static str,
    parameters: &'static str,
    /// What `T` is.
    real: &'static str,
}

impl Instance {
    pub fn new(name: &str, is_float: bool) -> Option<Self> {
        FUNCTIONS.into_iter().find_map(|(result, parameters, names)| {
            let name = names.split_whitespace().find(|known| *known == name)?;
            Some(Self { name, result, parameters, real: if is_float { "float" } else { "double" } })
        })
    }

    /// What a name of libdevice or of OCML stands for.
    pub fn of_vendor(symbol: &str) -> Option<Self> {
        if let Some(name) = symbol.strip_prefix("__nv_") {
            return Self::spelled_as_in_c(name);
        }
        let (name, width) = symbol.strip_prefix("__ocml_")?.rsplit_once('_')?;
        let name = name.replace("native_", "fast_").replace("pown", "powi");
        ["f16", "f32", "f64"].contains(&width).then(|| Self::new(&name, width != "f64"))?
    }

    /// What a name such as `tanf` stands for.
    pub fn spelled_as_in_c(name: &str) -> Option<Self> {
        match IRREGULAR.into_iter().find(|&(_, float, double)| name == float || name == double) {
            Some((ours, float, _)) => Self::new(ours, name == float),
            None => Self::new(name, false).or_else(|| Self::new(name.strip_suffix('f')?, true)),
        }
    }

    /// Whether C's `<math.h>` has it. A program may mean something else by any other plain name.
    pub fn is_c(self) -> bool {
        let is_ours = self.name.contains('_')
            || NOT_IN_C.contains(&self.name)
            || SPECIAL.split(' ').any(|name| name == self.name);
        self.parameters.starts_with('T') && !is_ours
    }

    pub fn symbol(self) -> String {
        format!("__offload_own_{}_{}", self.name, self.real)
    }

    /// C++ that defines [`Self::symbol`].
    pub fn definition(self) -> String {
        let (parameters, arguments): (Vec<_>, Vec<_>) = (self.parameters.split(','))
            .zip(["a", "b", "c"])
            .map(|(ty, name)| (format!("{} {name}", ty.replace('T', self.real)), name))
            .unzip();
        let (parameters, arguments) = (parameters.join(", "), arguments.join(", "));
        let (result, symbol, name) =
            (self.result.replace('T', self.real), self.symbol(), self.name);
        format!(
            "extern \"C\" {result} {symbol}({parameters}) {{ return maths::{name}({arguments}); }}\n"
        )
    }

    pub fn result(self) -> Type {
        self.ty(self.result)
    }

    pub fn parameters(self) -> Vec<Type> {
        self.parameters.split(',').map(|name| self.ty(name)).collect()
    }

    fn ty(self, name: &str) -> Type {
        match if name == "T" { self.real } else { name } {
            "void" => Type::void(),
            "int" => Type::int(32),
            "long" => Type::int(64),
            "float" => Type::float(),
            "double" => Type::double(),
            _ => Type::pointer(),
        }
    }
}
