#include "runtime/kernels/site.h"

#include <algorithm>
#include <bit>

#include "runtime/common/token.h"

namespace cusan {
namespace {

/// Sightings that must agree before they are reused, and surprises after which data is taken to decide the bytes.
constexpr uint32_t kAgreement = 2;
constexpr uint32_t kErratic = 2;
/// Sightings of the same allocations after which those stand for the bytes: where data decides, and where each
/// launch has new sizes.
constexpr uint32_t kBlurErratic = 4;
constexpr uint32_t kBlurNovel = 16;
/// The most launches between two looks, near other work and far from it.
constexpr uint32_t kContendedInterval = 256;
constexpr uint32_t kQuietInterval = 4096;
constexpr size_t kMostVariants = 512;
constexpr size_t kMostHashes = 1 << 12;
constexpr size_t kShapeWords = 3;

uint64_t bitsOf(size_t half) { return uint64_t{UINT32_MAX} << (32 * (half % 2)); }

void forEachDifferingHalf(std::span<const uint64_t> a, std::span<const uint64_t> b, auto visit) {
  for (size_t half = 2 * kShapeWords; half < 2 * std::min(a.size(), b.size()); ++half) {
    if (((a[half / 2] ^ b[half / 2]) & bitsOf(half)) != 0) visit(half);
  }
}

uint64_t mix(uint64_t hash, uint64_t word) { return (std::rotl(hash, 23) ^ word) * kGoldenRatio; }

}  // namespace

Site::Key Site::keyOf(const Shape& shape, const Pointers& pointers) {
  constexpr uint64_t kSomePointer = 0x5EED'0000'5EED'0001;
  Key key;
  key.reserve(kShapeWords + pointers.words.size());
  for (size_t axis = 0; axis < kShapeWords; ++axis) key.push_back(uint64_t{shape[axis]} << 32 | shape[axis + 3]);
  // Where two pointers bound a range, their distance is its size. The second may lie just past the allocation.
  std::array<size_t, 4> recent{};
  size_t seen = 0;
  for (size_t index = 0; index < pointers.words.size(); ++index) {
    const uint64_t word = pointers.words[index];
    uint64_t value = pointers.holders[index] != nullptr ? kSomePointer : word;
    for (size_t back = 1; back <= std::min(seen, recent.size()); ++back) {
      const size_t earlier = recent[(seen - back) % recent.size()];
      const Allocation& holder = *pointers.holders[earlier];
      const Allocation* own = pointers.holders[index];
      if (own != nullptr ? own != &holder : word != holder.range.end) continue;
      value = word - pointers.words[earlier] - kSomePointer;
      break;
    }
    if (pointers.holders[index] != nullptr) recent[seen++ % recent.size()] = index;
    key.push_back(value);
  }
  return key;
}

uint64_t Site::hashOf(const Key& key) const {
  uint64_t hash = key.size();
  for (size_t index = 0; index < key.size(); ++index) {
    hash = mix(hash, key[index] & ~(index < ignored_.size() ? ignored_[index] : 0));
  }
  return hash;
}

Site::Forecast Site::forecast(const Shape& shape, const Pointers& pointers, const Allocations& allocations) {
  const uint64_t hash = hashOf(keyOf(shape, pointers));
  const auto it = variants_.find(hash);
  if (it == variants_.end()) {
    if (novelties_ < kBlurNovel || !mayBlur(pointers, kBlurNovel)) return {};
    if (blurredKeys_.size() == kMostHashes) blurredKeys_.clear();
    // Arguments that come again are worth learning.
    return blurredKeys_.insert(hash).second ? Forecast{&uses_} : Forecast{};
  }
  Variant& variant = it->second;
  if (variant.surprises >= kErratic) return mayBlur(pointers, kBlurErratic) ? Forecast{&uses_} : Forecast{};
  if (variant.agreed < kAgreement || variant.pattern.indirect() || !variant.pattern.fits(pointers)) return {};
  novelties_ = 0;
  const uint32_t interval = lookout.contended ? variant.interval : kQuietInterval;
  const auto outlook = variant.inputs.outlook(variant.pattern, pointers, allocations);
  const bool due = lookout.looksDue > 0 || ++variant.sinceLook > interval || outlook == Inputs::Outlook::New;
  return {&variant.pattern, due, outlook != Inputs::Outlook::Settled};
}

/// A whole allocation stands for some of its bytes only while nothing else comes near it, and never for a pool's.
bool Site::mayBlur(const Pointers& pointers, uint32_t agreement) const {
  if (lookout.contended || usesAgreed_ < agreement || uses_.indirect() || !uses_.fits(pointers)) return false;
  for (size_t index = 0; index < pointers.words.size(); ++index) {
    const Allocation* holder = pointers.holders[index];
    if (holder == nullptr) continue;
    if (index >= wasPointer_.size() || !wasPointer_[index]) return false;
    if (idle_[index] == 0 && !holder->tensorSince && holder->range.begin != pointers.words[index]) return false;
  }
  return true;
}

Pattern Site::describe(const Pointers& pointers, Sighting sighting, const Allocations& allocations) const {
  auto idle = idle_;
  return Pattern::of(std::move(sighting), pointers, allocations, idle);
}

const Pattern& Site::learn(const Shape& shape, const Pointers& pointers, Sighting sighting,
                           const Allocations& allocations, Lessons& lessons) {
  Pattern pattern = Pattern::of(std::move(sighting), pointers, allocations, idle_);
  const Key key = keyOf(shape, pointers);
  bearings_.resize(std::max(bearings_.size(), 2 * key.size()));
  noteUses(pattern, pointers);
  ++novelties_;
  if (lookout.looksDue > 0) --lookout.looksDue;
  uint64_t lesson = pattern.hash();
  for (const uint64_t word : key) lesson = mix(lesson, word);
  if (lessons.size() == kMostHashes) lessons.clear();
  const bool seconded = !lessons.insert(lesson).second;

  if (const auto it = variants_.find(hashOf(key)); it != variants_.end()) {
    compare(it->second, key, pattern, pointers);
  } else {
    const auto like = std::ranges::find_if(variants_, [&](const auto& entry) {
      return std::equal(key.begin(), key.begin() + kShapeWords, entry.second.key.begin()) &&
             entry.second.pattern.sameBytes(pattern);
    });
    if (like != variants_.end()) leaveOutDifferences(key, Key(like->second.key));
  }
  if (variants_.size() >= kMostVariants) variants_.clear();
  const auto [it, added] = variants_.try_emplace(hashOf(key), Variant{key, {}, seconded ? kAgreement : 1});
  Variant& variant = it->second;
  variant.inputs.note(pattern, pointers, allocations, variant.pattern.sameBytes(pattern));
  if (added && seconded) variant.inputs.second();
  variant.pattern = std::move(pattern);
  return variant.pattern;
}

void Site::noteUses(const Pattern& pattern, const Pointers& pointers) {
  Pattern uses = pattern.blurred();
  usesAgreed_ = uses.sameBytes(uses_) ? usesAgreed_ + 1 : 1;
  uses_ = std::move(uses);
  wasPointer_.resize(std::max(wasPointer_.size(), pointers.words.size()));
  for (size_t index = 0; index < pointers.words.size(); ++index) {
    if (pointers.holders[index] != nullptr) wasPointer_[index] = true;
  }
}

void Site::compare(Variant& variant, const Key& key, const Pattern& pattern, const Pointers& pointers) {
  variant.sinceLook = 0;
  if (variant.pattern.sameBytes(pattern)) {
    ++variant.agreed;
    ++lookout.agreements;
    if (lookout.contended) variant.interval = std::min(2 * variant.interval, kContendedInterval);
    return;
  }
  variant.agreed = 1;
  variant.interval = 1;
  // It would not have been reused, as when one of two equal pointers has turned out to be stale.
  if (!variant.pattern.fits(pointers)) return;
  ++lookout.surprises;
  bool explained = false;
  forEachDifferingHalf(key, variant.key, [&](size_t half) {
    bearings_[half] = Bearing::Matters;
    explained = true;
  });
  if (!explained) ++variant.surprises;
  if (explained) regroup();
}

void Site::leaveOutDifferences(const Key& key, const Key& like) {
  // Arguments this long are arrays that are mostly unused, and some new part of them changes at almost every launch.
  constexpr size_t kPaddedWords = 32;
  const bool padded = key.size() > kPaddedWords;
  std::vector<size_t> settled;
  forEachDifferingHalf(key, like, [&](size_t half) {
    if (bearings_[half] == Bearing::Unknown && !padded) {
      bearings_[half] = Bearing::ChangedOnce;
    } else if (bearings_[half] < Bearing::None) {
      settled.push_back(half);
    }
  });
  if (settled.empty()) return;
  for (const size_t half : settled) bearings_[half] = Bearing::None;
  if (regroup()) return;
  // As a step number does that picks a buffer from a ring: it comes back to the same bytes, but it matters.
  for (const size_t half : settled) bearings_[half] = Bearing::Matters;
  regroup();
}

bool Site::regroup() {
  ignored_.assign(bearings_.size() / 2, 0);
  for (size_t half = 0; half < bearings_.size(); ++half) {
    if (bearings_[half] == Bearing::None) ignored_[half / 2] |= bitsOf(half);
  }
  std::unordered_map<uint64_t, Variant> regrouped;
  for (const auto& [hash, variant] : variants_) {
    const auto [it, added] = regrouped.try_emplace(hashOf(variant.key), variant);
    if (added) continue;
    if (!it->second.pattern.sameBytes(variant.pattern)) return false;
    it->second.agreed += variant.agreed;
  }
  variants_ = std::move(regrouped);
  return true;
}

}  // namespace cusan
