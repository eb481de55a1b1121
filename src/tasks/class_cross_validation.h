#pragma once

#include "table/feature_map.h"
#include "tasks/class_plan.h"
#include "validation/class_calibration.h"

namespace askance {

struct CrossValidatedMembers {
  std::vector<ClassMember> members;
  HeldOutLogits held_out;  // of every example, in their order
};

// Trains a copy of each of the plan's members on each fold, and has it predict the rows left out.
CrossValidatedMembers cross_validate(const Examples& examples, std::span<const FeatureInfo> info,
                                     const ClassPlan& plan, std::span<const double> class_shares,
                                     Random random, ThreadPool& pool);

}  // namespace askance
