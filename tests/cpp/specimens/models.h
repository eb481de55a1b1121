#pragma once

#include "askance/askance.h"

// Tiny fitted models of every kind, and every question that they answer.
namespace askance::specimens {

struct Recipe {
  std::string name;
  Model (*fit)(Index rows, const Runtime& runtime);
};

const std::vector<Recipe>& recipes();

// The answers to every query of the model's kind, end to end.
std::vector<double> answers(const Model& model, const Table& rows, const Runtime& runtime = {});

}  // namespace askance::specimens
