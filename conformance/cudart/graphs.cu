// Graphs that are built node by node, their executables, and what they own.

#include "graphs.h"
#include <atomic>
#include <fstream>
#include <random>
#include <sstream>

static cudaGraphNode_t addHost(cudaGraph_t Graph, const Nodes &After, cudaHostFn_t Function,
                               void *Data) {
  cudaGraphNode_t Node;
  cudaHostNodeParams Parameters = {Function, Data};
  OK(cudaGraphAddHostNode(&Node, Graph, After.data(), After.size(), &Parameters));
  return Node;
}

static cudaGraphNode_t addEmpty(cudaGraph_t Graph, const Nodes &After) {
  cudaGraphNode_t Node;
  OK(cudaGraphAddEmptyNode(&Node, Graph, After.data(), After.size()));
  return Node;
}

static __device__ int Symbol[2];

CASE(nodesRunInTheOrderOfTheirEdges) {
  int *Number = upload({0, 0, 0, 0}), Result[4];
  cudaGraph_t Graph = newGraph();
  cudaGraphNode_t Second = addAppend(Graph, {}, Number, 2), First = addAppend(Graph, {}, Number, 1),
                  Fill, Up, Down;
  cudaMemsetParams Sevens = {Number, 2 * sizeof(int), 7, sizeof(int), 1, 2};
  OK(cudaGraphAddMemsetNode(&Fill, Graph, nullptr, 0, &Sevens));
  OK(cudaGraphAddDependencies(Graph, Nodes{Fill, First}.data(), Nodes{First, Second}.data(), 2));
  OK(cudaGraphAddMemcpyNodeToSymbol(&Up, Graph, &Second, 1, Symbol, Number, 4, 4,
                                    cudaMemcpyDefault));
  OK(cudaGraphAddMemcpyNodeFromSymbol(&Down, Graph, &Up, 1, Number + 3, Symbol, 4, 4,
                                      cudaMemcpyDefault));
  OK(cudaGraphAddMemcpyNode1D(&Down, Graph, Nodes{Down}.data(), 1, Result, Number, sizeof Result,
                              cudaMemcpyDeviceToHost));
  addHost(Graph, {Down}, [](void *It) { static_cast<int *>(It)[1] -= 1; }, Result);
  cudaGraphExec_t Executable = instantiate(Graph);
  OK(cudaGraphDestroy(Graph));
  OK(cudaGraphUpload(Executable, nullptr));
  OK(cudaGraphLaunch(Executable, nullptr));
  OK(cudaGraphExecDestroy(Executable));
  OK(cudaStreamSynchronize(nullptr));
  EXPECT(Ints(Result, Result + 4) == Ints{712, -1, 7, 712});
}

CASE(aGraphCanBeReadClonedAndChanged) {
  int *Number = upload({0});
  cudaGraph_t Graph = newGraph(), Clone;
  cudaGraphNode_t First = addAppend(Graph, {}, Number, 1),
                  Second = addAppend(Graph, {First}, Number, 2),
                  Third = addAppend(Graph, {Second, First}, Number, 3), Copy;
  Nodes Found(3, First);
  size_t Count = 3;
  OK(cudaGraphNodeGetDependentNodes(Second, Found.data(), &Count));
  EXPECT(Count == 1 && Found == Nodes{Third, nullptr, nullptr});
  OK(cudaGraphGetRootNodes(Graph, Found.data(), &Count));
  EXPECT(Found[0] == First && edgeCount(Graph) == 3);
  cudaKernelNodeParams Read;
  OK(cudaGraphKernelNodeGetParams(Third, &Read));
  EXPECT(*static_cast<int *>(Read.kernelParams[1]) == 3);
  cudaHostNodeParams Host;
  GIVES(cudaErrorInvalidValue, cudaGraphHostNodeGetParams(Third, &Host));
  GIVES(cudaErrorInvalidValue, cudaGraphAddDependencies(Graph, &First, &Second, 1));

  OK(cudaGraphClone(&Clone, Graph));
  OK(cudaGraphNodeFindInClone(&Copy, Second, Clone));
  GIVES(cudaErrorInvalidValue, cudaGraphAddEmptyNode(&Found[0], Graph, &Copy, 1));
  OK(cudaGraphKernelNodeSetParams(Copy, &Read));
  OK(cudaGraphDestroyNode(Second));
  EXPECT(outcome(instantiate(Clone), Number) == 133 && outcome(instantiate(Graph), Number) == 13);

  OK(cudaGraphAddDependencies(Graph, &Third, &First, 1));
  cudaGraphExec_t Executable;
  GIVES(cudaErrorInvalidValue, cudaGraphInstantiate(&Executable, Graph));
  OK(cudaGraphRemoveDependencies(Graph, &First, &Third, 1));
  EXPECT(outcome(instantiate(Graph), Number) == 31);

  char Path[] = "/tmp/graph-XXXXXX";
  EXPECT(std::fclose(fdopen(mkstemp(Path), "w")) == 0);
  OK(cudaGraphDebugDotPrint(Graph, Path, cudaGraphDebugDotFlagsVerbose));
  std::ostringstream Text;
  Text << std::ifstream(Path).rdbuf();
  std::remove(Path);
  for (const char *Word : {"digraph", "append", "->"})
    EXPECT(Text.str().find(Word) != std::string::npos);
}

// 1, then the child's two digits, then 9.
static cudaGraph_t withChild(int *Number, int Digit, cudaGraph_t &Child, cudaGraphNode_t &Node) {
  cudaGraph_t Graph = newGraph();
  Child = newGraph();
  addAppend(Child, {addAppend(Child, {}, Number, Digit)}, Number, Digit + 1);
  OK(cudaGraphAddChildGraphNode(&Node, Graph, Nodes{addAppend(Graph, {}, Number, 1)}.data(), 1,
                                Child));
  addAppend(Graph, {Node}, Number, 9);
  return Graph;
}

CASE(anExecutableIsUpdatedWholeOrByNode) {
  int *Number = upload({0});
  cudaGraph_t Child, Other;
  cudaGraphNode_t Node, Unused;
  cudaGraph_t Graph = withChild(Number, 2, Child, Node);
  cudaGraphExec_t Executable = instantiate(Graph);
  EXPECT(outcome(Executable, Number) == 1239);
  cudaGraph_t Same = withChild(Number, 4, Other, Unused);
  cudaGraphExecUpdateResultInfo Info;
  OK(cudaGraphExecUpdate(Executable, Same, &Info));
  EXPECT(Info.result == cudaGraphExecUpdateSuccess && outcome(Executable, Number) == 1459);

  OK(cudaGraphExecChildGraphNodeSetParams(Executable, Node, Child));
  Nodes All = nodesOf(Graph);
  Append Seven(Number, 7);
  OK(cudaGraphExecKernelNodeSetParams(Executable, All[0], &Seven));
  OK(cudaGraphNodeSetEnabled(Executable, All[2], 0));
  EXPECT(outcome(Executable, Number) == 723 && outcome(instantiate(Graph), Number) == 1239);

  cudaGraphNode_t Extra = addEmpty(Same, {Unused});
  GIVES(cudaErrorGraphExecUpdateFailure, cudaGraphExecUpdate(Executable, Same, &Info));
  EXPECT(Info.result == cudaGraphExecUpdateErrorTopologyChanged);
  OK(cudaGraphDestroyNode(nodesOf(Same)[2]));
  GIVES(cudaErrorGraphExecUpdateFailure, cudaGraphExecUpdate(Executable, Same, &Info));
  EXPECT(Info.result == cudaGraphExecUpdateErrorNodeTypeChanged && Info.errorNode == Extra);
  EXPECT(outcome(Executable, Number) == 723);
}

CASE(launchesOfAnExecutableAreInOrderAndKeepTheirParameters) {
  int *Number = upload({0});
  cudaGraph_t Graph = newGraph();
  Append One(Number, 1), Two(Number, 2);
  cudaGraphNodeParams Parameters = {cudaGraphNodeTypeKernel};
  Parameters.kernel.func = One.func;
  Parameters.kernel.gridDim = Parameters.kernel.blockDim = 1;
  Parameters.kernel.kernelParams = One.kernelParams;
  cudaGraphNode_t Node;
  OK(cudaGraphAddNode(&Node, Graph, nullptr, 0, &Parameters));
  cudaGraphExec_t Executable = instantiate(Graph);
  cudaStream_t First = newStream(), Second = newStream();
  Gate Held(First);
  OK(cudaGraphLaunch(Executable, First));
  OK(cudaGraphExecKernelNodeSetParams(Executable, Node, &Two));
  OK(cudaGraphLaunch(Executable, Second));
  dawdle();
  Held.open();
  EXPECT(download(Number) == Ints{12});
}

CASE(aBranchThatWaitsHoldsUpNoOther) {
  int *Number = upload({0, 0});
  cudaGraph_t Graph = newGraph();
  cudaEvent_t Opened = newEvent(), Done = newEvent();
  cudaGraphNode_t Wait, Record, Last = addEmpty(Graph, {});
  OK(cudaGraphAddEventWaitNode(&Wait, Graph, &Last, 1, Opened));
  addAppend(Graph, {Wait}, Number, 2);
  // The other branch is wider than there are queues.
  for (int Round = 0; Round < 3; ++Round) {
    Nodes Wide(40);
    for (cudaGraphNode_t &Node : Wide)
      Node = addAppend(Graph, {Last}, Number + 1, 0);
    Last = addEmpty(Graph, Wide);
  }
  OK(cudaGraphAddEventRecordNode(&Record, Graph, Nodes{addAppend(Graph, {Last}, Number, 1)}.data(),
                                 1, Done));
  cudaGraphExec_t Executable = instantiate(Graph);
  cudaStream_t Outside = newStream(), Stream = newStream();
  Gate Held(Outside);
  OK(cudaEventRecord(Opened, Outside));
  OK(cudaGraphLaunch(Executable, Stream));
  OK(cudaEventSynchronize(Done));
  GIVES(cudaErrorNotReady, cudaStreamQuery(Stream));
  Held.open();
  EXPECT(download(Number) == Ints{12});
}

CASE(everyEdgeOfARandomGraphHolds) {
  struct Task {
    std::vector<Task *> After;
    std::atomic<int> Runs{0};
  };
  auto run = [](void *Data) {
    Task &It = *static_cast<Task *>(Data);
    for (Task *Earlier : It.After)
      EXPECT(Earlier->Runs == It.Runs + 1);
    std::this_thread::yield();
    ++It.Runs;
  };
  std::vector<Task> Tasks(300);
  std::mt19937 Random(1);
  cudaGraph_t Graph = newGraph();
  Nodes All;
  for (Task &It : Tasks) {
    Nodes After;
    for (size_t Back = 1 + Random() % 60; Back <= All.size() && After.size() < 3;
         Back += 1 + Random() % 60) {
      After.push_back(All[All.size() - Back]);
      It.After.push_back(&It - Back);
    }
    All.push_back(addHost(Graph, After, run, &It));
  }
  cudaGraphExec_t Executable = instantiate(Graph);
  for (cudaStream_t Stream : {newStream(), newStream(), cudaStreamLegacy})
    OK(cudaGraphLaunch(Executable, Stream));
  OK(cudaStreamSynchronize(cudaStreamLegacy));
  for (Task &It : Tasks)
    EXPECT(It.Runs == 3);
}

CASE(aGraphMayBeVeryLongAndVeryWide) {
  int *Number = upload({0});
  cudaGraph_t Graph = newGraph(), Clone;
  cudaGraphNode_t Last = addAppend(Graph, {}, Number, 1);
  Nodes Wide(20000);
  for (cudaGraphNode_t &Node : Wide)
    Node = Last = addEmpty(Graph, {Last});
  for (cudaGraphNode_t &Node : Wide)
    Node = addEmpty(Graph, {Last});
  addAppend(Graph, Wide, Number, 2);
  OK(cudaGraphClone(&Clone, Graph));
  cudaGraphExec_t Executable = instantiate(Graph);
  cudaGraphExecUpdateResultInfo Info;
  OK(cudaGraphExecUpdate(Executable, Clone, &Info));
  OK(cudaGraphDestroy(Graph));
  EXPECT(outcome(Executable, Number) == 12);
}

CASE(aGraphsAllocationLastsUntilItIsFreed) {
  cudaGraph_t Graph = newGraph(), Freeing = newGraph(), Clone;
  cudaMemAllocNodeParams Parameters = {};
  Parameters.poolProps.allocType = cudaMemAllocationTypePinned;
  Parameters.poolProps.location = {cudaMemLocationTypeDevice, 0};
  Parameters.bytesize = sizeof(int);
  cudaGraphNode_t Node;
  OK(cudaGraphAddMemAllocNode(&Node, Graph, nullptr, 0, &Parameters));
  int *Number = static_cast<int *>(Parameters.dptr);
  cudaMemsetParams Five = {Number, 0, 5, sizeof(int), 1, 1};
  OK(cudaGraphAddMemsetNode(&Node, Graph, Nodes{Node}.data(), 1, &Five));
  OK(cudaGraphAddMemFreeNode(&Node, Freeing, nullptr, 0, Number));
  GIVES(cudaErrorNotSupported, cudaGraphClone(&Clone, Graph));

  cudaGraphExec_t Executable = instantiate(Graph);
  OK(cudaGraphLaunch(Executable, nullptr));
  GIVES(cudaErrorInvalidValue, cudaGraphLaunch(Executable, nullptr));
  OK(cudaGraphLaunch(instantiate(Freeing), nullptr));
  OK(cudaGraphLaunch(Executable, nullptr));
  OK(cudaFreeAsync(Number, nullptr));
  OK(cudaGraphExecDestroy(Executable));

  Executable = instantiate(Graph, cudaGraphInstantiateFlagAutoFreeOnLaunch);
  OK(cudaGraphLaunch(Executable, nullptr));
  OK(cudaGraphLaunch(Executable, nullptr));
  OK(cudaGraphExecDestroy(Executable));
  OK(cudaGraphDestroy(Graph));
  EXPECT(download(Number) == Ints{5});
  size_t Used = 0;
  OK(cudaDeviceGetGraphMemAttribute(0, cudaGraphMemAttrUsedMemCurrent, &Used));
  EXPECT(Used >= sizeof(int));
  OK(cudaFree(Number));
}

CASE(aUserObjectOutlastsItsGraphsLaunches) {
  static std::atomic<bool> IsGone;
  struct Resource {
    ~Resource() { IsGone = true; }
  };
  cudaUserObject_t Object;
  OK(cudaUserObjectCreate(&Object, new Resource, 2, cudaUserObjectNoDestructorSync));
  cudaGraph_t Graph = newGraph();
  addHost(Graph, {}, [](void *) { EXPECT(!IsGone); }, nullptr);
  OK(cudaGraphRetainUserObject(Graph, Object, 1, cudaGraphUserObjectMove));
  OK(cudaUserObjectRelease(Object));
  cudaGraphExec_t Executable = instantiate(Graph);
  OK(cudaGraphDestroy(Graph));
  cudaStream_t Stream = newStream();
  Gate Held(Stream);
  OK(cudaGraphLaunch(Executable, Stream));
  OK(cudaGraphExecDestroy(Executable));
  dawdle();
  Held.open();
  OK(cudaStreamSynchronize(Stream));
  while (!IsGone)
    dawdle();
}
