#pragma once

#include "askance/regressor.h"
#include "models/classes/class_member.h"
#include "train/early_stopping.h"

namespace askance {

// What a Classifier trains for a table of a given size.
struct ClassPlan {
  struct Trees {
    std::string name;
    BoostingRecipe recipe;
  };
  struct Network {
    std::string name;
    ClassNetworkRecipe recipe;
    EarlyStopping stopping;
  };

  ClassPlan(Index rows, Effort effort);

  // Every row is held out once.
  Index folds;
  std::vector<Trees> trees;
  std::vector<Network> networks;
};

}  // namespace askance
