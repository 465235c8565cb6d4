// By name, since the intrinsics differ between LLVM's versions. Their pointers carry their own state spaces.
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Regex.h>

#include "pass/probes/ptx/inline_ptx.h"

using namespace llvm;

namespace cusan::probes {
namespace {

struct Spelling {
  /// How a name begins. The first that matches is taken.
  const char* pattern;
  const char* text;
};

constexpr auto kSpellings = std::to_array<Spelling>({
    {R"(bar\.warp\.sync)", "bar.warp.sync $0"},
    {R"((shfl|vote|match)\..*sync)", "\\1.sync $0"},
    {R"(redux\.sync)", "redux.sync $1"},
    {R"(barrier\.cluster\..*)", "\\0"},
    {R"(barrier0)", "barrier.sync.aligned 0"},
    {R"(barrier\.cta\.(sync|red).*aligned\.all)", "barrier.sync.aligned $0"},
    {R"(barrier\.cta\.arrive)", "barrier.arrive $0, $1"},
    {R"(barrier(\.sync\.cnt|\.cta.*count|$))", "barrier.sync $0, $1"},
    {R"(bar(rier)?\.)", "barrier.sync $0"},
    {R"((membar|fence)\..*)", "\\0"},
    {R"(mbarrier\.(test|try)\.wait\.parity.*relaxed)", "mbarrier.test_wait.parity.relaxed $result, [$0], $1"},
    {R"(mbarrier\.(test|try)\.wait.*relaxed)", "mbarrier.test_wait.relaxed $result, [$0], $1"},
    {R"(mbarrier\.(test|try)\.wait\.parity)", "mbarrier.test_wait.parity $result, [$0], $1"},
    {R"(mbarrier\.(test|try)\.wait)", "mbarrier.test_wait $result, [$0], $1"},
    {R"(mbarrier\.arrive.*relaxed)", "mbarrier.arrive.relaxed _, [$0]"},
    {R"(mbarrier\.(arrive|init))", "mbarrier.\\1 [$0]"},
    {R"(mbarrier\.)", ""},
    {R"((cp\.async|cp\.async\.bulk|wgmma)\.commit.group)", "\\1.commit_group"},
    {R"(cp\.async\.bulk\.wait\.group\.read)", "cp.async.bulk.wait_group.read $0"},
    {R"((cp\.async|cp\.async\.bulk|wgmma)\.wait.group)", "\\1.wait_group $0"},
    {R"(cp\.async\.wait\.all)", "cp.async.wait_all"},
    {R"(cp\.async\.mbarrier)", "cp.async.mbarrier.arrive [$0]"},
    {R"(cp\.async\.c[ag]\.shared\.global\.([0-9]+)\.s)", "cp.async [$0], [$1], \\1, $2"},
    {R"(cp\.async\.c[ag]\.shared\.global\.([0-9]+))", "cp.async [$0], [$1], \\1"},
    {R"(cp\.async\.bulk\.(global\.to\.shared|shared\.cta\.to\.cluster))", "cp.async.bulk [$0], [$2], $3, [$1], $4"},
    {R"(cp\.async\.bulk\.shared\.cta\.to\.global$)", "cp.async.bulk [$0], [$1], $2"},
    {R"(cp\.async\.bulk\.tensor\.g2s(\.cta)?\.tile\..d)", "cp.async.bulk.tensor [$0], [$2, {#3}], [$1], $#"},
    {R"(cp\.async\.bulk\.tensor\.(s2g|reduce)[.a-z]*\.tile\..d)", "cp.async.bulk.tensor.\\1 [$1, {#2}], [$0]"},
    {R"(st\.bulk)", "st.bulk [$0], $1"},
    {R"(mma\.|wmma\..*\.mma\.)", "mma.sync"},
    {R"(elect\.sync)", "elect.sync _, $0"},
    {R"(ldmatrix.*)", "\\0 _, [$0]"},
    {R"(stmatrix.*)", "\\0 [$0]"},
    {R"(wmma\..*\.(load|store)\..*stride.*)", "\\0 [$0], _, $last"},
    {R"(wmma\..*\.(load|store)\..*)", "\\0 [$0]"},
    {R"(atomic\.(exch|cas).*\.cta)", "atom.\\1.cta.bN $result, [$0], $1"},
    {R"(atomic\.(exch|cas))", "atom.\\1.bN $result, [$0], $1"},
    {R"(atomic\..*\.cta)", "atom.cta.bN $result, [$0]"},
    {R"(atomic\.)", "atom.bN $result, [$0]"},
    {R"(ld[gu]\.global)", "ld.bN $result, [$0]"},
    {R"(griddepcontrol.*|exit)", "\\0"},
    {R"((tex|tld4|suld|sust|tcgen05)\.)", "\\1 [$0]"},
    {R"((.*prefetch|applypriority|discard))", ""},
});

void replace(std::string& text, StringRef word, const Twine& by) {
  const size_t at = text.find(word);
  if (at != std::string::npos) text.replace(at, word.size(), by.str());
}

/// `#N` stands for a tensor's coordinates, from the Nth argument on, and `$#` for the argument after them.
void spellCoordinates(std::string& text, StringRef name) {
  const size_t at = text.find("{#");
  if (at == std::string::npos) return;
  const unsigned first = text[at + 2] - '0';
  const unsigned end = first + (name[name.size() - 2] - '0');
  SmallVector<std::string> coordinates;
  for (unsigned index = first; index < end; ++index) coordinates.push_back("$" + std::to_string(index));
  text.replace(at + 1, 2, join(coordinates, ", "));
  replace(text, "$#", "$" + Twine(end));
}

/// The first of the flags that end a copy's arguments says so, where the copy can be one.
bool isMulticast(StringRef name, const CallInst& call) {
  if (!name.contains("global.to.shared.cluster") && !name.contains("g2s.tile")) return false;
  const auto* flag = find_if(call.args(), [](const Use& it) { return it->getType()->isIntegerTy(1); });
  return flag != call.arg_end() && cast<ConstantInt>(flag->get())->isOne();
}

std::string spell(const std::string& pattern, StringRef name, const CallInst& call) {
  std::string text = pattern;
  spellCoordinates(text, name);
  replace(text, "$last", "$" + Twine(call.arg_size() - 1));
  if (StringRef(text).contains(".bN")) {
    replace(text, ".bN", ".b" + Twine(call.getModule()->getDataLayout().getTypeStoreSizeInBits(call.getType())));
  }
  if (isMulticast(name, call)) replace(text, " ", ".multicast ");
  // Of `space.cta.scope.cluster`, only the scope counts.
  for (const StringRef space : {".space.cta", ".space.cluster"}) replace(text, space, "");
  return text;
}

}  // namespace

std::string ptxOfIntrinsic(StringRef name, const CallInst& call) {
  static const auto patterns = to_vector<0>(
      map_range(kSpellings, [](const Spelling& it) { return Regex("^(" + std::string(it.pattern) + ")"); }));
  for (const auto& [pattern, spelling] : zip(patterns, kSpellings)) {
    SmallVector<StringRef> groups;
    if (!pattern.match(name, &groups)) continue;
    std::string text = spelling.text;
    replace(text, "\\0", groups[0]);
    if (groups.size() > 2) replace(text, "\\1", groups[2]);
    return spell(text, name, call);
  }
  const bool takesPointer = any_of(call.args(), [](const Use& it) { return it->getType()->isPointerTy(); });
  // The reader does not know this, and names it as unfollowed.
  return takesPointer && call.mayReadOrWriteMemory() ? "nvvm." + name.str() + " [$0]" : "";
}

}  // namespace cusan::probes
