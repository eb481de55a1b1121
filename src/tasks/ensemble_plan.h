#pragma once

#include "models/members/deep_kernel.h"
#include "tasks/ensemble.h"

namespace askance {

// Which members a table gets, and for how long they train.
struct EnsemblePlan {
  EnsemblePlan(Index rows, Index features, Effort effort);

  DeepKernelRecipe recipe(MemberKind kind) const;
  Index steps(MemberKind kind) const {
    return kind == MemberKind::kSharp ? sharp_steps : other_steps;
  }

  std::vector<MemberKind> kinds;  // the slowest first; the exact GP stands apart
  Index folds = 0;
  Index held_out = 0;  // rows in each fold
  Index layers = 0;
  Index batch = 0;
  // The sharp kind keeps gaining where there is little noise. The others are for where it overfits,
  // and soon settle.
  Index sharp_steps = 0;
  Index other_steps = 0;

  bool has_exact = false;  // as a member
  bool screens = false;    // the exact GP's kernel says which features the others start from
  Index exact_bins = 0;
  Index exact_batch = 0;
  Index exact_steps = 0;
};

}  // namespace askance
