#include "runtime/patched/flow.h"

#include <algorithm>

namespace cusan::patched {
namespace {

bool hasResult(const ptx::Statement& it) {
  if (it.is({"bar", "barrier"})) return it.has({"red"});
  return !it.is({"bra", "brx", "call", "nanosleep", "stackrestore"}) && !it.operand(0).starts_with('[');
}

}  // namespace

bool onlyComputes(const ptx::Statement& it) {
  return it.is({"abs",  "add",  "and", "bfe", "bfi",  "brev", "clz",  "copysign", "cos",   "cvt",
                "cvta", "div",  "ex2", "fma", "lg2",  "lop3", "mad",  "max",      "min",   "mov",
                "mul",  "neg",  "not", "or",  "popc", "prmt", "rcp",  "rem",      "rsqrt", "selp",
                "set",  "setp", "shf", "shl", "shr",  "sin",  "sqrt", "sub",      "tanh",  "xor"}) &&
         !it.has({"cc"});
}

Flow::Flow(const Function& function) : function_(function), isTarget_(function.lines.size() + 1) {
  for (size_t line = 0; line < function.lines.size(); ++line) {
    const ptx::Statement& it = at(line);
    for (const Text name : resultsOf(line)) writers_[name].push_back(line);
    for (const Text name : namesIn(it.predicate)) readers_[name].push_back(line);
    // A `wgmma` also reads its result.
    for (size_t index = hasResult(it) && !it.is({"wgmma"}) ? 1 : 0; index < it.operands.size(); ++index) {
      for (const Text name : namesIn(it.operands[index])) readers_[name].push_back(line);
    }
    if (!it.is({"bra", "brx"})) continue;
    for (const size_t next : successorsOf(line)) isTarget_[next] = true;
  }
}

const Flow::Lines& Flow::find(const ByName& all, Text name) {
  static constinit const Lines none;
  const auto found = all.find(name);
  return found != all.end() ? found->second : none;
}

ptx::Texts Flow::resultsOf(size_t line) const {
  return hasResult(at(line)) ? namesIn(at(line).operand(0)) : ptx::Texts();
}

Flow::Lines Flow::readersAfter(size_t writer, Text name) const {
  Lines readers = readersOf(name);
  if (writersOf(name).size() == 1) return readers;
  std::vector<bool> seen(function_.lines.size());
  for (Lines pending = {writer}; !pending.empty();) {
    const size_t current = pending.back();
    pending.pop_back();
    for (const size_t next : successorsOf(current)) {
      const bool overwrites = at(next).predicate.empty() && std::ranges::binary_search(writersOf(name), next);
      if (!seen[next] && !overwrites) pending.push_back(next);
      seen[next] = true;
    }
  }
  std::erase_if(readers, [&](size_t line) { return !seen[line]; });
  return readers;
}

bool Flow::changesBetween(Text name, size_t first, size_t last) const {
  return std::ranges::any_of(writersOf(name), [&](size_t line) { return line >= first && line < last; });
}

Flow::Lines Flow::successorsOf(size_t line) const {
  const ptx::Statement& it = at(line);
  Lines next;
  if (it.is({"bra"})) next.push_back(function_.lineOf(it.operand(0), function_.lines[line]));
  const size_t table = it.is({"brx"}) ? function_.lineOf(it.operand(1), function_.lines[line]) + 1 : SIZE_MAX;
  if (table < function_.lines.size()) {
    for (const Text label : namesIn(function_.lines[table].text))
      next.push_back(function_.lineOf(label, function_.lines[table]));
  }
  if (!it.predicate.empty() || !it.is({"bra", "brx", "ret", "exit", "trap"})) next.push_back(line + 1);
  std::erase(next, function_.lines.size());
  return next;
}

bool Flow::partsBlocks(size_t line) const {
  return isTarget_[line] || at(line).is({"bra", "brx", "ret", "exit", "trap", "call"});
}

bool Flow::isInLoop(size_t line) const {
  std::vector<bool> seen(function_.lines.size());
  for (Lines pending = {line}; !pending.empty() && !seen[line];) {
    const size_t current = pending.back();
    pending.pop_back();
    for (const size_t next : successorsOf(current)) {
      if (!seen[next]) pending.push_back(next);
      seen[next] = true;
    }
  }
  return seen[line];
}

bool Flow::steers(size_t line, unsigned depth) const {
  return depth > 0 && std::ranges::any_of(resultsOf(line), [&](Text name) {
           return std::ranges::any_of(readersOf(name), [&](size_t reader) {
             return at(reader).is({"bra", "brx", "ret", "exit"}) ||
                    (onlyComputes(at(reader)) && steers(reader, depth - 1));
           });
         });
}

Text Flow::originOf(Text name) const {
  for (size_t steps = 0; steps < 8 && writersOf(name).size() == 1; ++steps) {
    const ptx::Statement& writer = at(writersOf(name)[0]);
    if (!writer.is({"mov", "cvta"})) break;
    name = writer.operand(1);
  }
  return name;
}

Text Flow::variableBehind(Text name, const Module& module, unsigned depth) const {
  if (module.variables.contains(name)) return name;
  if (depth == 0 || writersOf(name).empty()) return {};
  const ptx::Statement& writer = at(writersOf(name)[0]);
  if (!writer.is({"mov", "cvta", "cvt", "add", "sub", "mad", "mapa"})) return {};
  for (size_t index = 1; index < writer.operands.size(); ++index) {
    const Text variable = variableBehind(writer.operands[index], module, depth - 1);
    if (!variable.empty()) return variable;
  }
  return {};
}

}  // namespace cusan::patched
