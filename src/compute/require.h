#pragma once

#include <sstream>
#include <string>

#include "askance/errors.h"

namespace askance {

template <class... Parts>
std::string sentence(const Parts&... parts) {
  std::ostringstream text;
  (text << ... << parts);
  return text.str();
}

template <class... Parts>
void require(bool holds, const Parts&... complaint) {
  if (!holds) throw InputError(sentence(complaint...));
}

// Written so that NaN fails.
template <class Value, class Low, class High>
void require_between(const char* name, Value value, Low low, High high) {
  require(value >= low && value <= high, name, " must be between ", low, " and ", high, ", not ",
          value);
}

inline void require_share(const char* name, double value) {
  require(value > 0 && value < 1, name, " must be strictly between 0 and 1, not ", value);
}

}  // namespace askance
