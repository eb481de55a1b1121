#pragma once

#include "check/letters.h"
#include "table/key_index.h"

namespace askance::checking {

// The chance that a new legitimate value is a given text: character n-grams with Witten-Bell
// interpolation.
class CharacterModel {
 public:
  explicit CharacterModel(double alphabet) : alphabet_(alphabet) {}

  void learn(TextView text);
  double log_chance(TextView text) const;

 private:
  struct Counts {
    float total = 0;
    float distinct = 0;
  };

  double alphabet_;
  KeyIndex contexts_, grams_;
  std::vector<Counts> context_counts_;
  std::vector<float> gram_counts_;
};

}  // namespace askance::checking
