#include "runtime/engine/graphs.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace cusan {

size_t Graph::add(Work work, Nodes after) {
  nodes_.push_back({std::move(work), std::move(after)});
  return nodes_.size() - 1;
}

void Graph::add(Handle node, Work work, std::span<const Handle> after, Edges edges) {
  const size_t index = add(std::move(work), find(after, edges));
  nodes_[index].handle = node;
  byHandle_[node] = {index, index};
}

void Graph::addChild(Handle node, const Graph& child, std::span<const Handle> after, Edges edges) {
  auto own = std::make_shared<Graph>(child.cloned());
  add(node, {}, after, edges);
  nodes_.back().child = std::move(own);
}

void Graph::name(size_t index, std::span<const Handle> dependencies) {
  if (dependencies.size() == 1 && !holds(dependencies[0])) {
    nodes_[index].handle = dependencies[0];
    byHandle_[dependencies[0]] = {index, index};
    return;
  }
  // The driver has made no node, as for a collective with nothing to do. Whatever follows those follows this too.
  for (const Handle node : dependencies) {
    if (holds(node)) byHandle_[node].last = index;
  }
}

Graph Graph::cloned() const {
  Graph clone = *this;
  clone.byHandle_.clear();
  for (Node& node : clone.nodes_) {
    node.handle = nullptr;
    if (node.child) node.child = std::make_shared<Graph>(node.child->cloned());
  }
  return clone;
}

Graph Graph::flattened() const {
  Graph flat;
  flat.trusted = trusted;
  std::vector<Ends> ends;
  for (const Node& node : nodes_) {
    const size_t first = flat.add(node.work, {});
    flat.nodes_[first].handle = node.handle;
    if (node.edge == Edge::Programmatic) flat.nodes_[first].edge = node.edge;
    if (node.child) {
      Graph inner = node.child->flattened();
      flat.trusted = flat.trusted && inner.trusted;
      for (Node& it : inner.nodes_) {
        for (size_t& index : it.after) index += first + 1;
        it.after.push_back(first);
        flat.nodes_.push_back(std::move(it));
      }
      for (const auto& [handle, its] : inner.byHandle_)
        flat.byHandle_[handle] = {its.first + first + 1, its.last + first + 1};
      Nodes all(flat.nodes_.size() - first);
      std::iota(all.begin(), all.end(), first);
      flat.add({}, std::move(all));
    }
    ends.push_back({first, flat.nodes_.size() - 1});
  }
  for (size_t index = 0; index < nodes_.size(); ++index) {
    // Only now are all the nodes known that a kernel's start follows.
    const Node& node = nodes_[index].edge == Edge::AfterStart ? nodes_[nodes_[index].after[0]] : nodes_[index];
    for (const size_t earlier : node.after) flat.nodes_[ends[index].first].after.push_back(ends[earlier].last);
  }
  for (const auto& [handle, its] : byHandle_) flat.byHandle_[handle] = ends[its.first];
  return flat;
}

std::shared_ptr<Graph> Graph::childAt(Handle node) const {
  return holds(node) ? nodes_[byHandle_.at(node).first].child : nullptr;
}

size_t Graph::portOf(size_t index, Edge edge) {
  if (edge == Edge::Full) return index;
  nodes_.push_back({.work = {}, .after = {index}, .edge = edge});
  return nodes_.size() - 1;
}

void Graph::addDependency(Handle from, Handle to, Edge edge) {
  if (byHandle_.contains(from) && byHandle_.contains(to)) {
    const size_t port = portOf(byHandle_[from].last, edge);
    nodes_[byHandle_[to].first].after.push_back(port);
  } else {
    trusted = false;
  }
}

bool Graph::replace(Handle node, Work work) {
  const auto it = byHandle_.find(node);
  if (it == byHandle_.end()) return false;
  nodes_[it->second.first].work = std::move(work);
  return true;
}

bool Graph::replaceChild(Handle node, const Graph& child) {
  const auto it = byHandle_.find(node);
  if (it == byHandle_.end() || it->second.last - it->second.first != child.nodes_.size() + 1) return false;
  for (size_t index = it->second.first; const Node& inner : child.nodes_) nodes_[++index].work = inner.work;
  return child.trusted;
}

void Graph::update(const Graph& other) {
  if (!std::ranges::equal(nodes_, other.nodes_, {}, &Node::after, &Node::after)) byHandle_.clear();
  nodes_ = other.nodes_;
  for (Node& node : nodes_) node.handle = nullptr;
  for (const auto& [handle, ends] : byHandle_) nodes_[ends.first].handle = handle;
  trusted = other.trusted;
}

Nodes Graph::find(std::span<const Handle> nodes, Edges edges) {
  Nodes indices;
  for (size_t i = 0; i < nodes.size(); ++i) {
    const auto it = byHandle_.find(nodes[i]);
    trusted = trusted && it != byHandle_.end();
    if (it != byHandle_.end()) indices.push_back(portOf(it->second.last, edges.empty() ? Edge::Full : edges[i]));
  }
  return indices;
}

Nodes Graph::sorted() const {
  std::vector<Nodes> followers(nodes_.size());
  std::vector<size_t> waitingFor(nodes_.size());
  Nodes order;
  for (size_t index = 0; index < nodes_.size(); ++index) {
    waitingFor[index] = nodes_[index].after.size();
    for (const size_t earlier : nodes_[index].after) followers[earlier].push_back(index);
    if (waitingFor[index] == 0) order.push_back(index);
  }
  for (size_t done = 0; done < order.size(); ++done) {
    for (const size_t follower : followers[order[done]]) {
      if (--waitingFor[follower] == 0) order.push_back(follower);
    }
  }
  return order;
}

bool Graph::branches() const {
  // By node, the most such nodes on one path that ends there.
  std::vector<size_t> inRow(nodes_.size());
  size_t longest = 0;
  size_t all = 0;
  for (const size_t index : sorted()) {
    const Work& work = nodes_[index].work;
    const size_t own =
        work.kernel || work.function != nullptr || work.unchecked != nullptr || !work.touches.empty() ? 1 : 0;
    for (const size_t earlier : nodes_[index].after) inRow[index] = std::max(inRow[index], inRow[earlier]);
    inRow[index] += own;
    longest = std::max(longest, inRow[index]);
    all += own;
  }
  return longest < all;
}

const std::shared_ptr<Graph>& Graphs::share(Handle graph) {
  if (!graphs_.contains(graph)) {
    create(graph);
    graphs_[graph]->trusted = false;
  }
  return graphs_[graph];
}

void Graphs::clone(Handle clone, Handle graph) { graphs_[clone] = std::make_shared<Graph>((*this)[graph].cloned()); }

void Graphs::destroy(Handle graph) {
  const auto entry = graphs_.extract(graph);
  if (!entry) return;
  for (const Graph::Node& node : entry.mapped()->nodes()) {
    if (!node.child) continue;
    const auto found = std::ranges::find(graphs_, node.child, [](const auto& it) { return it.second; });
    if (found != graphs_.end()) destroy(found->first);
  }
}

void Graphs::foundChild(Handle node, Handle child) {
  for (const auto& entry : graphs_) {
    if (auto own = entry.second->childAt(node)) return void(graphs_[child] = std::move(own));
  }
  // Any child that has no handle here may be the one that is about to change.
  for (const auto& entry : graphs_) {
    for (const Graph::Node& it : entry.second->nodes()) {
      if (it.child && it.handle == nullptr) it.child->trusted = false;
    }
  }
}

void Graphs::replaceNode(Handle node, const Work& work) {
  bool found = false;
  for (const auto& entry : graphs_) found = entry.second->replace(node, work) || found;
  if (!found) distrustNode(node);
}

void Graphs::instantiate(Handle executable, Handle graph) {
  destroyExecutable(executable);
  Executable& made = executables_[executable];
  if (freeNumbers_.empty()) freeNumbers_.push_back(static_cast<uint32_t>(executables_.size()));
  made.number = freeNumbers_.back();
  freeNumbers_.pop_back();
  made.graph = (*this)[graph].flattened();
  made.sorted = made.graph.sorted();
}

void Graphs::update(Handle executable, Handle graph) {
  Executable* known = findExecutable(executable);
  if (known == nullptr) return;
  known->graph.update((*this)[graph].flattened());
  known->sorted = known->graph.sorted();
}

void Graphs::replaceNode(Handle executable, Handle node, Work work) {
  Executable* known = findExecutable(executable);
  if (known != nullptr && !known->graph.replace(node, std::move(work))) known->graph.trusted = false;
}

void Graphs::destroyExecutable(Handle executable) {
  const auto entry = executables_.extract(executable);
  if (!entry) return;
  freeNumbers_.push_back(entry.mapped().number);
  for (const Lane lane : entry.mapped().lanes) order_.close(lane);
}

Executable* Graphs::findExecutable(Handle executable) {
  const auto it = executables_.find(executable);
  return it == executables_.end() ? nullptr : &it->second;
}

void Graphs::distrustNode(Handle node) {
  // Only cudaGraphGetNodes and its like tell a captured node's handle, so it could be any graph's.
  const bool known = std::ranges::any_of(graphs_, [&](const auto& entry) { return entry.second->holds(node); });
  for (const auto& entry : graphs_) {
    if (!known || entry.second->holds(node)) entry.second->trusted = false;
  }
}

void Graphs::distrustAll() {
  for (const auto& entry : graphs_) entry.second->trusted = false;
  for (auto& entry : executables_) entry.second.graph.trusted = false;
  for (const auto& entry : captures_) entry.second.graph->trusted = false;
}

void Graphs::beginCapture(Lane lane, Handle graph, std::span<const Handle> after, Edges edges) {
  const auto target = graph == nullptr ? std::make_shared<Graph>() : share(graph);
  captures_[lane] = {target, target->find(after, edges)};
}

void Graphs::endCapture(Lane lane, Handle graph) {
  if (!capturing(lane)) return;
  const auto captured = captures_[lane].graph;
  const auto belongs = [&](const auto& entry) { return entry.second.graph == captured; };
  std::erase_if(captures_, belongs);
  std::erase_if(capturedEvents_, belongs);
  if (graph != nullptr) {
    graphs_[graph] = captured;
  } else {
    std::erase_if(graphs_, [&](const auto& entry) { return entry.second == captured; });
  }
}

void Graphs::capture(Lane lane, Work work) {
  auto& [graph, after, unnamed] = captures_[lane];
  unnamed = graph->add(std::move(work), after);
  after = {*unnamed};
}

void Graphs::nameCaptured(Lane lane, Handle graph, std::span<const Handle> dependencies) {
  if (!capturing(lane)) return;
  Position& position = captures_[lane];
  graphs_[graph] = position.graph;
  if (const auto index = std::exchange(position.unnamed, {})) position.graph->name(*index, dependencies);
}

void Graphs::redirectCapture(Lane lane, std::span<const Handle> dependencies, bool replaces, Edges edges) {
  if (!capturing(lane)) return;
  Position& position = captures_[lane];
  if (replaces) position.after.clear();
  std::ranges::copy(position.graph->find(dependencies, edges), std::back_inserter(position.after));
}

void Graphs::distrustCapture(Lane lane) {
  if (capturing(lane)) captures_[lane].graph->trusted = false;
}

bool Graphs::captureRecord(Handle event, Lane lane) {
  capturedEvents_.erase(event);
  if (capturing(lane)) capturedEvents_[event] = captures_[lane];
  return capturing(lane);
}

bool Graphs::captureWait(Lane lane, Handle event) {
  const auto it = capturedEvents_.find(event);
  if (it == capturedEvents_.end()) return false;
  auto& [graph, after, unnamed] = captures_[lane];
  if (graph != it->second.graph) after.clear();
  graph = it->second.graph;
  for (const size_t node : it->second.after) {
    if (std::ranges::find(after, node) == after.end()) after.push_back(node);
  }
  return true;
}

}  // namespace cusan
