// CUDA graphs, as the program builds them: node by node, or by capturing streams. Nothing runs here.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <span>
#include <vector>

#include "runtime/engine/order.h"
#include "runtime/engine/work.h"

namespace cusan {

/// A cudaGraph_t, cudaGraphExec_t, cudaGraphNode_t or cudaEvent_t.
using Handle = const void*;
/// Indices into a graph's nodes.
using Nodes = std::vector<size_t>;

/// What a node waits for in one that it depends on.
enum class Edge : uint8_t {
  Full,
  /// It may start early, and wait for that kernel's end on the device. The order takes this as full.
  Programmatic,
  /// Only that kernel's start, and so for the nodes before it.
  AfterStart,
};
/// One for each of a list of nodes, or none if all are full.
using Edges = std::span<const Edge>;

class Graph {
 public:
  struct Node {
    Work work;
    Nodes after;
    /// Null where the program was not given one.
    Handle handle = nullptr;
    /// A child graph, which the program may go on changing.
    std::shared_ptr<Graph> child{};
    /// An edge that is not full leads through an empty node, which has its kind here and follows its source.
    Edge edge = Edge::Full;
  };

  size_t add(Work work, Nodes after);
  void add(Handle node, Work work, std::span<const Handle> after, Edges edges = {});
  void addChild(Handle node, const Graph& child, std::span<const Handle> after, Edges edges = {});
  /// The driver's captured stream now depends on `dependencies`, and the model's on the node at `index`.
  void name(size_t index, std::span<const Handle> dependencies);
  /// The same graph, whose nodes have no handles.
  [[nodiscard]] Graph cloned() const;
  /// With the nodes of its children, as they are now, in their places. Executables hold such graphs.
  [[nodiscard]] Graph flattened() const;
  /// Null if the node is not known, or is no child graph.
  [[nodiscard]] std::shared_ptr<Graph> childAt(Handle node) const;
  void addDependency(Handle from, Handle to, Edge edge = Edge::Full);
  /// False if the node is not known.
  bool replace(Handle node, Work work);
  /// These two are for flattened graphs.
  bool replaceChild(Handle node, const Graph& child);
  /// Takes the nodes of a graph of the same shape, under the handles that they have here.
  void update(const Graph& other);
  /// What a node must follow to depend on these. A handle that is not known makes the graph untrusted.
  Nodes find(std::span<const Handle> nodes, Edges edges = {});

  [[nodiscard]] bool holds(Handle node) const { return byHandle_.contains(node); }
  std::span<Node> nodes() { return nodes_; }
  [[nodiscard]] std::span<const Node> nodes() const { return nodes_; }
  /// Each node comes after those that it depends on.
  [[nodiscard]] Nodes sorted() const;
  /// Whether nothing orders some two of the nodes that use memory.
  [[nodiscard]] bool branches() const;

  /// Cleared once it may have changed in a way that was not understood. Its accesses are then left unchecked.
  bool trusted = true;

 private:
  /// A child graph is flattened between two empty nodes. For other nodes the two are one.
  struct Ends {
    size_t first;
    size_t last;
  };

  /// What a node must follow to depend on the one at `index`.
  size_t portOf(size_t index, Edge edge);

  std::vector<Node> nodes_;
  std::map<Handle, Ends> byHandle_;
};

struct Executable {
  Graph graph;
  Nodes sorted;
  /// What reports call it.
  uint32_t number = 0;
  /// For the branches that do not fit on the stream's own lane.
  std::vector<Lane> lanes;
  /// The end of its latest launch, which the next one follows on whatever stream.
  VectorClock last;
  /// What was over as its latest launch began. By the time that is checked, its own host functions may have run.
  VectorClock over;
  /// By node, in its latest launch.
  std::vector<VectorClock> clocks;
  std::vector<Moment> moments;
  /// The modules that were patched when it was made. Its launches fail while any other of its modules is.
  std::set<const void*> madePatched;
};

class Graphs {
 public:
  explicit Graphs(Order& order) : order_(order) {}

  void create(Handle graph) { graphs_[graph] = std::make_shared<Graph>(); }
  void clone(Handle clone, Handle graph);
  void destroy(Handle graph);
  /// The program has asked for the graph in a child node, which is the node's own and no copy.
  void foundChild(Handle node, Handle child);
  /// One whose creation was not seen is empty and untrusted.
  Graph& operator[](Handle graph) { return *share(graph); }
  /// Of whichever graph holds the node.
  void replaceNode(Handle node, const Work& work);

  void instantiate(Handle executable, Handle graph);
  void update(Handle executable, Handle graph);
  void replaceNode(Handle executable, Handle node, Work work);
  void destroyExecutable(Handle executable);
  Executable* findExecutable(Handle executable);

  /// For a call that has changed the graph which holds the node.
  void distrustNode(Handle node);
  /// For a call that may have changed any graph.
  void distrustAll();

  /// Without a `graph`, into a new one.
  void beginCapture(Lane lane, Handle graph = nullptr, std::span<const Handle> after = {}, Edges edges = {});
  /// Without a `graph`, the capture has failed.
  void endCapture(Lane lane, Handle graph);
  [[nodiscard]] bool capturing(Lane lane) const { return captures_.contains(lane); }
  [[nodiscard]] bool capturingAny() const { return !captures_.empty(); }
  void capture(Lane lane, Work work);
  /// What the driver says of a capture that has just begun, or has just taken some work.
  void nameCaptured(Lane lane, Handle graph, std::span<const Handle> dependencies);
  /// The next node depends on these, in place of or beside those that it would have.
  void redirectCapture(Lane lane, std::span<const Handle> dependencies, bool replaces, Edges edges = {});
  void distrustCapture(Lane lane);
  /// Whether the record belongs to a capture, and so marks nodes rather than work.
  bool captureRecord(Handle event, Lane lane);
  /// Whether the event belongs to a capture, which the lane then joins.
  bool captureWait(Lane lane, Handle event);

 private:
  /// A place in a graph under capture: what the next node depends on.
  struct Position {
    std::shared_ptr<Graph> graph;
    Nodes after;
    /// The latest node, until the driver has been asked for its handle.
    std::optional<size_t> unnamed{};
  };

  const std::shared_ptr<Graph>& share(Handle graph);

  Order& order_;
  std::map<Handle, std::shared_ptr<Graph>> graphs_;
  std::map<Handle, Executable> executables_;
  /// Numbers are reused, so that a program that instantiates in a loop does not fill the table of operations.
  std::vector<uint32_t> freeNumbers_;
  std::map<Lane, Position> captures_;
  std::map<Handle, Position> capturedEvents_;
};

}  // namespace cusan
