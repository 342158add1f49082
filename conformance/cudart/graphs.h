// What the cases of graphs and of capture share.

#pragma once

#include "harness.h"

using Nodes = std::vector<cudaGraphNode_t>;

inline cudaGraph_t newGraph() {
  cudaGraph_t Graph;
  OK(cudaGraphCreate(&Graph, 0));
  return Graph;
}

inline cudaGraphExec_t instantiate(cudaGraph_t Graph, unsigned long long Flags = 0) {
  cudaGraphExec_t Executable;
  OK(cudaGraphInstantiate(&Executable, Graph, Flags));
  return Executable;
}

inline Nodes nodesOf(cudaGraph_t Graph) {
  size_t Count;
  OK(cudaGraphGetNodes(Graph, nullptr, &Count));
  Nodes All(Count);
  OK(cudaGraphGetNodes(Graph, All.data(), &Count));
  return All;
}

inline size_t edgeCount(cudaGraph_t Graph) {
  size_t Count;
  OK(cudaGraphGetEdges(Graph, nullptr, nullptr, &Count));
  return Count;
}

// The parameters of a node that calls `append`.
struct Append : cudaKernelNodeParams {
  Append(int *Number, int Digit)
      : cudaKernelNodeParams{(void *)append, 1, 1, 0, Arguments, nullptr}, Number(Number),
        Digit(Digit) {}
  Append(const Append &) = delete;

  int *Number, Digit;
  void *Arguments[2] = {&Number, &Digit};
};

inline cudaGraphNode_t addAppend(cudaGraph_t Graph, const Nodes &After, int *Number, int Digit) {
  cudaGraphNode_t Node;
  Append Parameters(Number, Digit);
  OK(cudaGraphAddKernelNode(&Node, Graph, After.data(), After.size(), &Parameters));
  return Node;
}

// The number that a launch leaves, from zero.
inline int outcome(cudaGraphExec_t Executable, int *Number) {
  OK(cudaMemset(Number, 0, sizeof(int)));
  OK(cudaGraphLaunch(Executable, nullptr));
  return download(Number)[0];
}

// The graph of what `Work` gives a stream.
template <class F> cudaGraph_t captured(cudaStream_t Stream, F Work) {
  cudaGraph_t Graph;
  OK(cudaStreamBeginCapture(Stream, cudaStreamCaptureModeGlobal));
  Work();
  OK(cudaStreamEndCapture(Stream, &Graph));
  return Graph;
}
