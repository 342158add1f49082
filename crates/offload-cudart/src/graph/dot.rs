//! A graph in Graphviz's language.

use super::operation::Operation;
use super::store;
use crate::api::types::cudaGraph_t;
use crate::kernel::Launch;
use crate::status::Result;
use crate::unit;

/// Each child graph is a cluster of its own, which its node names. Nodes show their parameters if `is_detailed`.
pub fn draw(graph: cudaGraph_t, is_detailed: bool) -> Result<String> {
    let (store, mut pending, mut text) = (store(), vec![graph], String::from("digraph dot {\n"));
    while let Some(graph) = pending.pop() {
        text += &format!("subgraph cluster_{0} {{\nlabel=\"graph {0:#x}\";\n", graph as usize);
        for (id, node) in store.nodes_of(graph)? {
            let (title, details) = describe(&node.operation);
            let label = if is_detailed { format!("{title}\n{id:#x}\n{details}") } else { title };
            text += &format!("node_{id} [label={label:?}];\n");
            text.extend(
                node.dependencies().iter().map(|from| format!("node_{from} -> node_{id};\n")),
            );
            pending.extend(node.operation.child().map(|child| child as cudaGraph_t));
        }
        text += "}\n";
    }
    Ok(text + "}\n")
}

fn describe(operation: &Operation) -> (String, String) {
    let kind = format!("{:?}", operation.kind()).replace("cudaGraphNodeType", "");
    match operation {
        Operation::Kernel(call) => {
            let name = unit::symbol(call.function as usize).map(|it| it.name().to_string_lossy());
            let Launch { grid, block, shared_bytes, .. } = call.launch;
            (
                name.map_or(kind, |it| offload_image::readable(&it)),
                format!("<<<{grid}, {block}, {shared_bytes}>>>"),
            )
        }
        Operation::Child { graph, .. } => (format!("graph {graph:#x}"), String::new()),
        Operation::Copy(_, it, _) => {
            (kind, format!("{:?} from {:#x} to {:#x}", it.extent, it.from.0, it.to.0))
        }
        Operation::Fill(_, it) => {
            (kind, format!("{:?} of {:#x} at {:#x}", it.extent, it.value, it.to.0))
        }
        Operation::Host(it) => (kind, format!("{:?} with {:?}", it.r#fn, it.userData)),
        Operation::Record(_, event) | Operation::Wait(event) => (kind, format!("{event:?}")),
        Operation::Allocate { block, .. } | Operation::Free(block) => {
            (kind, format!("{:#x}", block.address))
        }
        Operation::Empty => (kind, String::new()),
    }
}
