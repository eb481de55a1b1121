#pragma once

#include <string>
#include <vector>

#include "compute/kernel_rows.h"

namespace askance {

class Node;

enum class LayerKind { kLatent, kGp };

// The layers before the last GP. Refuses text that is no stack.
std::vector<LayerKind> parse_hidden_layers(const std::string& layers);

// The recognition network, which gives a row's q(w).
struct RecognitionShape {
  Index units = 20;             // in each of two hidden layers, as in the authors' code
  double min_deviation = 1e-5;  // keeps log q(w) finite

  void serialize(const Node& node);
};

// All that a deep GP's predictions and its bound depend on, beside the parameters. It is saved
// with them, so a model never follows a later default.
struct DeepGpArchitecture {
  std::vector<LayerKind> hidden;
  KernelFamily kernel = KernelFamily::kRbf;
  Index points = 0;
  Index width = 0;
  bool diagonal = false;      // q(u) of the inner layers
  bool carry_latent = false;  // the identity mean passes latent variables on as well
  RecognitionShape recognition;
  bool reads_residual = false;  // q(w) is given the residual of a first stage

  Index samples = 1;
  bool importance_weighted = true;
  bool joint = true;

  double inducing_jitter = 1e-6;  // GPflow's
  double sample_jitter = 1e-5;    // a row's samples can coincide, and are factorised in float
  double noise_floor = 1e-6;      // a variance; below it, rounding in float would pass for signal
  Index fourier_features = 512;   // of a function draw, whose kernel is then right to about 4%

  void serialize(const Node& node);
};

}  // namespace askance
