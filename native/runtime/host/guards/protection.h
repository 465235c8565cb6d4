#pragma once

#include "runtime/engine/memory.h"

namespace cusan::guards {

/// From the weakest to the strongest.
enum class Protection : uint8_t { Open, ReadOnly, Closed };

/// The strongest protection that lets the host make an access.
constexpr Protection allowing(Direction direction) {
  return direction == Direction::Read ? Protection::ReadOnly : Protection::Open;
}

/// What catches the host's accesses that conflict with work. An atomic load by the host looks like any other.
constexpr Protection against(Direction work) {
  return work == Direction::Read ? Protection::ReadOnly : Protection::Closed;
}

}  // namespace cusan::guards
