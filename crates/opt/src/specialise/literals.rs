//! Array and map literals. Machine code makes a short one itself, as one object with its contents inside.

use hako_abi::{ElementKind, Helper, Kinds, layout};
use hako_infer::{Effects, InstFacts};

use super::Builder;
use super::split::{Need, Split};
use crate::graph::{BlockRef, Constant, Node, Operation, Use};

/// How many elements of a literal are put on the stack at a time.
const ELEMENTS_PER_CALL: usize = 64;

/// The room of an array that starts empty, in bytes.
const EMPTY_ARRAY_ROOM: usize = 64;

/// In a routine of more values than this, literals are mostly tables of data, and a call is less to compile.
const INLINE_BUDGET: usize = 1500;

const UNBOXED: [(Kinds, ElementKind); 3] =
    [(Kinds::INT, ElementKind::Int), (Kinds::FLOAT, ElementKind::Float), (Kinds::BOOL, ElementKind::Bool)];

/// A map that the code makes.
pub(super) struct NewMap {
    /// Where its literal is.
    block: BlockRef,
    index: usize,
    /// The names that it has been given, on any path.
    names: Vec<Node>,
}

impl Builder<'_> {
    fn allocates_inline(&self) -> bool {
        !self.is_rare() && (self.loop_depth > 0 || self.graph.nodes.len() < INLINE_BUDGET)
    }

    /// `entries` are keys and values in turn.
    pub(super) fn map(&mut self, entries: &[Use]) -> Use {
        let pairs = entries.as_chunks().0;
        let is_new_name = |(index, [key, _]): (usize, &[Use; 2])| {
            self.as_constant(*key).is_some_and(Constant::is_name)
                && pairs[..index].iter().all(|[earlier, _]| earlier.node != key.node)
        };
        let fits_list = pairs.len() <= layout::MAX_ROOM_ENTRIES && pairs.iter().enumerate().all(is_new_name);
        if fits_list && self.allocates_inline() {
            let room = if pairs.is_empty() { layout::EMPTY_MAP_ROOM } else { pairs.len() };
            let map = self.emit(Operation::MapLiteral { room }, entries, Kinds::MAP, Effects::NONE);
            let block = self.current.expect("unreachable code counts as cold");
            let (index, names) =
                (self.graph.blocks[block].insts.len() - 1, pairs.iter().map(|[key, _]| key.node));
            self.new_maps.insert(map.node, NewMap { block, index, names: names.collect() });
            self.remember_names(map, pairs.len());
            for &[key, value] in pairs {
                self.remember_map_value(map, key, value);
            }
            return map;
        }
        let (first, rest) = entries.split_at(entries.len().min(ELEMENTS_PER_CALL));
        let map = self.helper(Helper::NewMap, first, Kinds::MAP);
        for entry in rest.chunks(2) {
            self.helper(Helper::MapSet, &[map, entry[0], entry[1]], Kinds::NULL);
        }
        map
    }

    fn remember_names(&mut self, map: Use, count: usize) {
        let count = self.int(count as i64);
        self.remember(Operation::NamesInNewMap, &[map], count, Effects::ENTRIES);
    }

    /// Stores under a name, if the map is one that this code makes and has not given that name yet. Programs build
    /// records so, with `new MapBox()` and a `set` for each field. Gives whether it did.
    pub(super) fn add_to_new_map(&mut self, map: Use, name: Use, value: Use) -> bool {
        let has_place_for =
            |new: &&mut NewMap| new.names.len() < layout::MAX_ROOM_ENTRIES && !new.names.contains(&name.node);
        let Some(new) = self.new_maps.get_mut(&map.node).filter(has_place_for) else { return false };
        new.names.push(name.node);
        if let Operation::MapLiteral { room } = &mut self.graph.blocks[new.block].insts[new.index].op {
            *room = new.names.len().max(*room);
        }
        let count = self.known.value(&Operation::NamesInNewMap, &[map]);
        if let Some(&Constant::Int(count)) = count.and_then(|count| self.as_constant(count)) {
            self.emit(Operation::MapAppend(count as u32), &[map, name, value], Kinds::NULL, Effects::NONE);
            self.known.forget_for_new_key(map.node);
            self.remember_names(map, count as usize + 1);
        } else {
            self.emit(Operation::Helper(Helper::MapSet), &[map, name, value], Kinds::NULL, Effects::ENTRIES);
        }
        true
    }

    /// If it is known what the array will ever hold, it starts with some room, in the likeliest storage.
    pub(super) fn empty_array(&mut self, facts: &InstFacts) -> Use {
        let elements = facts.stored;
        let storage = match UNBOXED.into_iter().find(|&(kinds, _)| elements.may_be(kinds)) {
            Some((kinds, storage)) if elements == kinds => storage,
            None if !elements.is_empty() => ElementKind::Any,
            // One caller of a helper may get an array of only Integers, and count on their being unboxed.
            _ if facts.differs_by_caller => return self.array(&[]),
            Some((kinds, storage)) if elements - Kinds::NULL == kinds => storage,
            Some(_) if !elements.is(Kinds::SCALAR) => ElementKind::Any,
            _ => return self.array(&[]),
        };
        if !self.allocates_inline() {
            return self.array(&[]);
        }
        self.array_literal(storage, EMPTY_ARRAY_ROOM / storage.size(), &[])
    }

    pub(super) fn array(&mut self, items: &[Use]) -> Use {
        let may_all_be = |kinds| !items.is_empty() && items.iter().all(|item| item.kinds.may_be(kinds));
        let unboxed: Vec<_> = UNBOXED.into_iter().filter(|&(kinds, _)| may_all_be(kinds)).collect();
        let is_short = items.len() * unboxed.len().max(1) <= layout::MAX_ARRAY_ROOM / layout::VALUE_SIZE;
        if !is_short || !self.allocates_inline() {
            return self.array_from_runtime(items);
        }
        // Code that reads the array counts on elements of one such kind being unboxed.
        let mut split = Split::default();
        for (kinds, storage) in unboxed {
            let needs: Vec<_> = items.iter().map(|&item| Need::fast(item, kinds)).collect();
            self.case_of_list(&mut split, &needs, |this, items| {
                this.array_literal(storage, items.len(), items)
            });
        }
        let mixed = self.array_literal(ElementKind::Any, items.len(), items);
        split.done.extend(self.take_edge([mixed]));
        self.join_value(split.done)
    }

    fn array_literal(&mut self, storage: ElementKind, capacity: usize, items: &[Use]) -> Use {
        self.emit(Operation::ArrayLiteral { storage, capacity }, items, Kinds::ARRAY, Effects::NONE)
    }

    fn array_from_runtime(&mut self, items: &[Use]) -> Use {
        let mut chunks = items.chunks(ELEMENTS_PER_CALL);
        let array = self.helper(Helper::NewArray, chunks.next().unwrap_or_default(), Kinds::ARRAY);
        for chunk in chunks {
            self.helper(Helper::ExtendArray, &[&[array], chunk].concat(), Kinds::NULL);
        }
        array
    }
}
