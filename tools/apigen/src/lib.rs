//! Generates the public API from its spec.
