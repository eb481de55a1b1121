#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace askance {

// How a new row relates to the training rows. Each way has held-out rows of its own.
enum class Relation : uint8_t { kAlike, kNewEntity, kLater };

inline constexpr std::array kRelations = {Relation::kAlike, Relation::kNewEntity, Relation::kLater};

template <class Value>
struct ByRelation : std::array<Value, kRelations.size()> {
  Value& operator[](Relation relation) { return this->at(static_cast<std::size_t>(relation)); }
  const Value& operator[](Relation relation) const {
    return this->at(static_cast<std::size_t>(relation));
  }
};

inline const char* name_of(Relation relation) {
  return ByRelation<const char*>{{"alike", "new_entity", "later"}}[relation];
}

}  // namespace askance
