#include <algorithm>
#include <bit>

#include "runtime/patched/events.h"

namespace cusan::patched {
namespace {

/// nvcc loads a whole `float4` for three of its fields. Each run of elements that are used is then an access.
void splitWidenedReads(const Flow& flow, Events& events) {
  std::vector<Event> parts;
  for (Event& event : events.all) {
    const ptx::Statement& it = flow.at(event.origin);
    const ptx::Texts elements = it.is({"ld"}) && isPlain(event, false) ? ptx::itemsOf(it.operand(0)) : ptx::Texts();
    const auto isUsed = [&](Text element) { return element != "_" && !flow.readersOf(element).empty(); };
    if (std::ranges::all_of(elements, isUsed)) {
      parts.push_back(std::move(event));
      continue;
    }
    const size_t width = it.size() / elements.size();
    for (auto first = elements.begin(); (first = std::find_if(first, elements.end(), isUsed)) != elements.end();) {
      const size_t start = (first - elements.begin()) * width;
      first = std::find_if_not(first, elements.end(), isUsed);
      const size_t size = ((first - elements.begin()) * width) - start;
      ptx::Access& access = parts.emplace_back(event).effect.accesses[0];
      const std::string offset(access.address.offset.empty() ? "0" : access.address.offset);
      access.address.offset = events.texts.emplace_back(offset + "+" + std::to_string(start));
      access.size = std::to_string(size);
      access.shift = std::min<uint32_t>(std::countr_zero(start | size), access.shift);
    }
  }
  events.all = std::move(parts);
}

/// The `selp`s that choose between a line's result, or what is computed from it, and something else: for each, whether
/// it takes that when its predicate holds. Nothing if the result goes anywhere else.
std::map<size_t, bool> choicesOf(const Flow& flow, size_t source) {
  constexpr size_t kMostLines = 64;
  std::map<size_t, bool> choices;
  Flow::Lines lines = {source};
  for (size_t index = 0; index < lines.size(); ++index) {
    for (const Text name : flow.resultsOf(lines[index])) {
      for (const size_t reader : flow.readersAfter(lines[index], name)) {
        const ptx::Statement& it = flow.at(reader);
        if (!onlyComputes(it) || !it.predicate.empty() || lines.size() > kMostLines) return {};
        if (it.is({"selp"}) && it.operand(3) != name) {
          if (!choices.try_emplace(reader, it.operand(1) == name).second || it.operand(3).starts_with('!')) return {};
        } else if (std::ranges::find(lines, reader) == lines.end()) {
          lines.push_back(reader);
        }
      }
    }
  }
  return choices;
}

/// The lines that a thread can reach from a read and then through something that orders, without reading again.
std::set<size_t> linesPastOrder(const Flow& flow, size_t read, const std::set<size_t>& orders) {
  std::array<std::set<size_t>, 2> reached;
  for (std::vector<std::pair<size_t, bool>> pending = {{read, false}}; !pending.empty();) {
    const auto [line, wasPast] = pending.back();
    pending.pop_back();
    const bool isPast = wasPast || orders.contains(line) || flow.at(line).is({"call"});
    for (const size_t next : flow.successorsOf(line)) {
      if (next != read && reached[isPast ? 1 : 0].insert(next).second) pending.emplace_back(next, isPast);
    }
  }
  return std::move(reached[1]);
}

/// For `mine ? variable : 0`, nvcc has all threads load the variable. The read is told where its value is chosen.
void deferSpeculatedReads(const Module& module, const Flow& flow, Events& events) {
  std::set<size_t> orders;
  for (const Event& event : events.all) {
    if (!isPlain(event, false) && !isPlain(event, true)) orders.insert(event.origin);
  }
  std::vector<Event> deferred;
  for (Event& read : events.all) {
    const Text variable =
        isPlain(read, false) && read.at == read.origin ? flow.originOf(read.effect.accesses[0].address.base) : "";
    const auto choices = module.variables.contains(variable) ? choicesOf(flow, read.origin) : std::map<size_t, bool>();
    if (choices.empty()) continue;
    const std::set<size_t> past = linesPastOrder(flow, read.origin, orders);
    if (std::ranges::any_of(choices, [&](const auto& it) { return past.contains(it.first); })) continue;
    read.effect.accesses[0].address.base = variable;
    read.sets =
        events.flags.emplace_back(events.texts.emplace_back("%cusan_read" + std::to_string(events.flags.size())));
    for (const auto& [line, holds] : choices) {
      const Text guard = events.texts.emplace_back((holds ? "" : "!") + std::string(flow.at(line).operand(3)));
      deferred.push_back({line, read.origin, read.effect, {read.sets, guard}});
    }
    read.effect = {};
  }
  events.all.insert(events.all.end(), deferred.begin(), deferred.end());
}

/// The lines that a line's results lead to through computation, and those that compute. Nothing if they are too many.
std::set<size_t> dependentsOf(const Flow& flow, size_t source) {
  constexpr size_t kMostLines = 512;
  std::set<size_t> seen;
  for (Flow::Lines pending = {source}; !pending.empty();) {
    const size_t line = pending.back();
    pending.pop_back();
    for (const Text name : flow.resultsOf(line)) {
      for (const size_t reader : flow.readersOf(name)) {
        if (seen.insert(reader).second && onlyComputes(flow.at(reader))) pending.push_back(reader);
      }
    }
    if (seen.size() > kMostLines) return {};
  }
  return seen;
}

/// Where a tensor has fewer elements than its block has threads, Triton lets all of them load it, and one store what
/// follows from it. The others throw their values away, so their reads cannot matter.
void narrowToStores(const Flow& flow, std::vector<Event>& events) {
  for (auto read = events.begin(); read != events.end(); ++read) {
    if (!isPlain(*read, false) || read->at != read->origin) continue;
    const std::set<size_t> dependents = dependentsOf(flow, read->origin);
    std::set<size_t> sinks = dependents;
    std::erase_if(sinks, [&](size_t line) { return onlyComputes(flow.at(line)); });
    const Text guard = sinks.empty() ? "" : flow.at(*sinks.begin()).predicate;
    const auto storesUnderGuard = [&](size_t line) {
      return flow.at(line).is({"st", "atom", "red"}) && flow.at(line).predicate == guard;
    };
    if (guard.empty() || !std::ranges::all_of(sinks, storesUnderGuard)) continue;
    const Text predicate = namesIn(guard)[0];
    if (flow.writersOf(predicate).size() != 1) continue;
    const size_t decided = flow.writersOf(predicate)[0];
    // A guard that the value itself decides does not discard it.
    if (dependents.contains(decided)) continue;
    // Nor does one of this turn, if a later turn may store what the value went into.
    const auto isCarried = [&](size_t line) {
      return std::ranges::any_of(flow.resultsOf(line), [&](Text it) { return flow.writersOf(it).size() > 1; });
    };
    if ((isCarried(read->origin) || std::ranges::any_of(dependents, isCarried)) && flow.isInLoop(decided)) continue;
    if (decided > read->at && !runsStraight(flow, {read, events.end()}, decided + 1)) continue;
    read->at = std::max(read->at, decided + 1);
    read->guards.push_back(guard);
  }
}

}  // namespace

void narrowDiscardedReads(const Module& module, const Flow& flow, Events& events) {
  splitWidenedReads(flow, events);
  narrowToStores(flow, events.all);
  deferSpeculatedReads(module, flow, events);
  std::ranges::stable_sort(events.all, {}, &Event::at);
}

}  // namespace cusan::patched
