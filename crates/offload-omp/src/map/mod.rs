//! A device's data environment.
//!
//! A construct's clauses become a flat list of [`Item`]s. All of them are looked up and counted in
//! one hold of the table's lock, so constructs are atomic against each other. Memory is allocated
//! and copied after that, while the blocks concerned are marked busy.
//!
//! As OpenMP says, a construct counts a block once, however many of its items lie in it. So a
//! struct's members and a mapper's elements need no treatment of their own.

mod block;
mod enter;
mod exit;
mod items;
mod notation;
mod strided;
mod table;
mod update;

pub use block::SavedBlock;
pub use items::{Expansion, Item, Items, Role};
pub use table::Table;
