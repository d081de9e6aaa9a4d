//! What a file declares, gathered before anything runs.

use std::cell::RefCell;
use std::iter;
use std::rc::Rc;

use hako_runtime::{
    ClassId, ClassSpec, Closure, FunctionId, Method, Property, PropertyKind, Runtime, Slot, Symbol, Value,
    VarCell, VariantId, VariantSpec,
};
use hako_syntax::ast::{self, Item, Member, SourceFile};
use hako_syntax::{GreenNode, Node, TextSize};
use rustc_hash::FxHashMap;

use super::part;

/// A function, method, property, field with an initialiser, `static` block, table, `delegate` line or closure.
pub(super) struct Code {
    pub(super) green: GreenNode,
    pub(super) offset: TextSize,
    pub(super) owner: Option<String>,
    /// The names of a closure's cells.
    pub(super) captures: Vec<String>,
    /// For a version of a `delegate` line's method: the method that it calls, and with how many arguments.
    pub(super) forwards: Option<(String, usize)>,
}

impl Code {
    pub(super) fn new(node: Node<'_>, owner: Option<&str>, captures: Vec<String>) -> Rc<Code> {
        let owner = owner.map(str::to_owned);
        Rc::new(Code {
            green: node.to_green(),
            offset: node.range().start(),
            owner,
            captures,
            forwards: None,
        })
    }
}

#[derive(Default)]
pub(super) struct Declarations {
    pub(super) functions: FxHashMap<String, Function>,
    pub(super) globals: FxHashMap<String, VarCell>,
    pub(super) boxes: Vec<DeclaredBox>,
    /// A record is one without a name.
    pub(super) variants: Vec<Variant>,
    pub(super) brands: Vec<String>,
    /// The code that gives each `static const`'s elements.
    pub(super) tables: FxHashMap<String, FunctionId>,
}

#[derive(Default)]
pub(super) struct Function {
    /// By rising parameter count.
    pub(super) versions: Vec<Method>,
    pub(super) value: Value,
}

pub(super) struct DeclaredBox {
    pub(super) name: String,
    pub(super) is_static: bool,
    pub(super) class: ClassId,
    /// Itself and its ancestors.
    pub(super) lineage: Vec<String>,
    /// Inherited ones too, each name's by rising parameter count.
    pub(super) methods: FxHashMap<String, Vec<Method>>,
    pub(super) members: Vec<Symbol>,
    /// What initialises an instance that `new` makes.
    pub(super) steps: Vec<Step>,
    pub(super) shared_steps: Vec<Step>,
    /// The box's one shared instance, which its name stands for.
    pub(super) shared: Value,
}

/// A part of an instance's initialisation.
#[derive(Clone, Copy)]
pub(super) enum Step {
    Run(FunctionId),
    Read(Symbol),
}

pub(super) struct Variant {
    pub(super) enum_name: String,
    pub(super) name: String,
    pub(super) fields: Vec<String>,
    pub(super) payloads: usize,
    pub(super) is_built_in: bool,
    pub(super) id: VariantId,
}

/// A box as it is written, without what it inherits.
#[derive(Default)]
struct Written<'a> {
    name: &'a str,
    is_static: bool,
    parents: Vec<&'a str>,
    interfaces: Vec<&'a str>,
    methods: Vec<Method>,
    slots: Vec<Slot>,
    properties: Vec<Property>,
    /// Each with whether its member is `static`.
    steps: Vec<(Step, bool)>,
    static_blocks: Vec<Step>,
}

struct Gatherer<'a> {
    runtime: &'a mut Runtime,
    code: &'a RefCell<Vec<Rc<Code>>>,
}

impl Declarations {
    pub(super) fn new(file: SourceFile<'_>, runtime: &mut Runtime, code: &RefCell<Vec<Rc<Code>>>) -> Self {
        let (mut all, mut gatherer) = (Declarations::default(), Gatherer { runtime, code });
        let (mut boxes, mut added_methods) = (Vec::new(), Vec::new());
        for item in file.items() {
            match item {
                Item::Box(declaration) => boxes.push(gatherer.written(declaration)),
                Item::Enum(declaration) => all.variants.extend(gatherer.variants(declaration)),
                Item::Global(global) => {
                    all.globals.insert(part(global.name()).text().into(), VarCell::new(Value::NULL));
                }
                Item::Function(function) if function.owner().is_some() => added_methods.push(function),
                Item::Function(function) => {
                    let version = gatherer.method(function, None);
                    let known = all.functions.entry(part(function.name()).text().into()).or_default();
                    known.value = Closure::new(version.function, version.parameters, iter::empty()).into();
                    known.versions.push(version);
                    known.versions.sort_by_key(|version| version.parameters);
                }
                Item::Record(record) => {
                    let fields: Vec<_> =
                        record.fields().map(|field| part(field.name()).text().to_owned()).collect();
                    all.variants.push(gatherer.variant(part(record.name()).text(), "", fields.len(), fields));
                }
                Item::Brand(brand) => all.brands.push(part(brand.name()).text().into()),
                Item::Table(table) => {
                    all.tables.insert(part(table.name()).text().into(), gatherer.add(table.node(), None));
                }
                Item::Interface(_) | Item::Alias(_) | Item::Stmt(_) => {}
            }
        }
        for (name, payloads) in [("Some", 1), ("None", 0)] {
            all.variants.push(Variant {
                is_built_in: true,
                ..gatherer.variant("Option", name, payloads, Vec::new())
            });
        }
        for function in added_methods {
            let name = part(function.owner()).text();
            let index = boxes.iter().position(|written| written.name == name).unwrap_or_else(|| {
                boxes.push(Written { name, is_static: true, ..Written::default() });
                boxes.len() - 1
            });
            boxes[index].methods.push(gatherer.method(function, Some(name)));
        }
        all.boxes = boxes.iter().map(|written| gatherer.complete(written, &boxes)).collect();
        all
    }

    pub(super) fn box_named(&self, name: &str) -> Option<&DeclaredBox> {
        self.boxes.iter().find(|declared| declared.name == name)
    }

    pub(super) fn variant(&self, enum_name: &str, name: &str) -> Option<&Variant> {
        self.variants.iter().find(|variant| variant.enum_name == enum_name && variant.name == name)
    }

    pub(super) fn record(&self, name: &str) -> Option<&Variant> {
        self.variant(name, "")
    }
}

impl Gatherer<'_> {
    fn add(&mut self, node: Node<'_>, owner: Option<&str>) -> FunctionId {
        let mut code = self.code.borrow_mut();
        code.push(Code::new(node, owner, Vec::new()));
        FunctionId(code.len() as u32 - 1)
    }

    fn method(&mut self, function: ast::Function<'_>, owner: Option<&str>) -> Method {
        let name = self.runtime.intern(part(function.name()).text());
        Method {
            name,
            parameters: function.params().count() as u32,
            function: self.add(function.node(), owner),
        }
    }

    fn variants(&mut self, declaration: ast::EnumDecl<'_>) -> Vec<Variant> {
        let enum_name = part(declaration.name()).text();
        let define = |variant: ast::Variant<'_>| {
            let fields = variant.fields().map(|field| field.text().to_owned()).collect();
            self.variant(enum_name, part(variant.name()).text(), variant.arity(), fields)
        };
        declaration.variants().map(define).collect()
    }

    fn variant(&mut self, enum_name: &str, name: &str, payloads: usize, fields: Vec<String>) -> Variant {
        let spec = VariantSpec {
            enum_name: self.runtime.intern(enum_name),
            name: self.runtime.intern(name),
            fields: fields.iter().map(|field| self.runtime.intern(field)).collect(),
        };
        let id = self.runtime.define_variant(spec);
        Variant { enum_name: enum_name.into(), name: name.into(), fields, payloads, is_built_in: false, id }
    }

    fn delegate(&mut self, delegate: ast::Delegate<'_>, written: &mut Written<'_>) {
        const MOST_FORWARDED: u32 = 16;
        for exposure in delegate.exposures() {
            let name = self.runtime.intern(part(exposure.name()).text());
            for parameters in 0..=MOST_FORWARDED {
                let function = self.add(delegate.node(), Some(written.name));
                let forwards = (part(exposure.method()).text().to_owned(), parameters as usize);
                part(Rc::get_mut(&mut self.code.borrow_mut()[function.0 as usize])).forwards = Some(forwards);
                written.methods.push(Method { name, parameters, function });
            }
        }
    }

    fn written<'a>(&mut self, declaration: ast::BoxDecl<'a>) -> Written<'a> {
        let last_name = |ty: ast::Type<'a>| part(ty.path().next_back()).text();
        let mut written = Written {
            name: part(declaration.name()).text(),
            is_static: declaration.is_static(),
            parents: declaration.parents().map(last_name).collect(),
            interfaces: declaration.interfaces().map(last_name).collect(),
            ..Written::default()
        };
        let owner = Some(written.name);
        for member in declaration.members() {
            match member {
                Member::Method(function) => written.methods.push(self.method(function, owner)),
                Member::Delegate(delegate) => self.delegate(delegate, &mut written),
                Member::Field(field) => self.field(field, &mut written),
                Member::FieldList(list) => {
                    for field in list.fields() {
                        self.field(field, &mut written);
                    }
                }
                Member::StaticBlock(block) => {
                    written.static_blocks.push(Step::Run(self.add(block.node(), owner)))
                }
                Member::Property(property) => {
                    let name = self.runtime.intern(part(property.name()).text());
                    let kind = match property.kind() {
                        ast::PropertyKind::Computed => PropertyKind::Computed,
                        ast::PropertyKind::Once => PropertyKind::Once,
                        ast::PropertyKind::BirthOnce => {
                            written.steps.push((Step::Read(name), property.modifiers().is_static));
                            PropertyKind::BirthOnce
                        }
                    };
                    written.properties.push(Property {
                        name,
                        kind,
                        function: self.add(property.node(), owner),
                    });
                }
            }
        }
        written
    }

    fn field(&mut self, field: ast::Field<'_>, written: &mut Written<'_>) {
        let name = self.runtime.intern(part(field.name()).text());
        let is_static = field.modifiers().is_static && !written.is_static;
        written.slots.push(Slot { name, is_weak: field.modifiers().is_weak, is_declared: true, is_static });
        if field.initializer().is_some() {
            let step = Step::Run(self.add(field.node(), Some(written.name)));
            written.steps.push((step, field.modifiers().is_static));
        }
    }

    /// Adds to a box all that it inherits, and defines its class.
    fn complete(&mut self, written: &Written<'_>, all: &[Written<'_>]) -> DeclaredBox {
        let (mut lookup_order, mut ancestors_first) = (Vec::new(), Vec::new());
        visit(written, all, &mut lookup_order, &mut ancestors_first);

        let mut slots = Vec::<Slot>::new();
        for slot in ancestors_first.iter().flat_map(|ancestor| &ancestor.slots) {
            match slots.iter_mut().find(|known| known.name == slot.name) {
                Some(known) => known.is_weak |= slot.is_weak,
                None => slots.push(*slot),
            }
        }
        let type_names =
            lookup_order.iter().flat_map(|ancestor| ancestor.interfaces.iter().chain([&ancestor.name]));
        let spec = ClassSpec {
            name: self.runtime.intern(written.name),
            is_also: type_names.map(|name| self.runtime.intern(name)).collect(),
            slots,
            // Of two properties with one name, the runtime keeps the later.
            properties: lookup_order.iter().rev().flat_map(|ancestor| ancestor.properties.clone()).collect(),
            methods: lookup_order.iter().flat_map(|ancestor| ancestor.methods.clone()).collect(),
        };
        let members = spec
            .slots
            .iter()
            .map(|slot| slot.name)
            .chain(spec.properties.iter().map(|property| property.name))
            .collect();
        let mut methods = FxHashMap::<_, Vec<Method>>::default();
        for method in &spec.methods {
            let versions = methods.entry(self.runtime.symbol_text(method.name).to_string()).or_default();
            if let Err(place) =
                versions.binary_search_by_key(&method.parameters, |version| version.parameters)
            {
                versions.insert(place, *method);
            }
        }

        // All of a static box's members are static, and are also given to any instance that `new` makes.
        let (mut steps, mut shared_steps) = (Vec::new(), Vec::new());
        for &(step, is_static) in ancestors_first.iter().flat_map(|ancestor| &ancestor.steps) {
            if written.is_static || !is_static {
                steps.push(step);
            }
            if written.is_static || is_static {
                shared_steps.push(step);
            }
        }
        // Fields are initialised before any `birth_once` property is read.
        let comes_later = |step: &Step| matches!(step, Step::Read(_));
        steps.sort_by_key(comes_later);
        shared_steps.sort_by_key(comes_later);
        shared_steps.extend(&written.static_blocks);
        let class = self.runtime.define_class(spec);
        DeclaredBox {
            name: written.name.into(),
            is_static: written.is_static,
            class,
            lineage: lookup_order.iter().map(|ancestor| ancestor.name.into()).collect(),
            methods,
            members,
            steps,
            shared_steps,
            shared: self.runtime.new_instance(class).into(),
        }
    }
}

/// Lists a box and its ancestors, depth first, in the orders of entering and of leaving them.
fn visit<'w, 'a>(
    written: &'w Written<'a>,
    all: &'w [Written<'a>],
    entered: &mut Vec<&'w Written<'a>>,
    left: &mut Vec<&'w Written<'a>>,
) {
    if entered.iter().all(|seen| seen.name != written.name) {
        entered.push(written);
        for parent in &written.parents {
            visit(part(all.iter().find(|other| other.name == *parent)), all, entered, left);
        }
        left.push(written);
    }
}
