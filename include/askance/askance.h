#pragma once

#include "askance/autoencoder.h"
#include "askance/baselines.h"
#include "askance/census.h"
#include "askance/check.h"
#include "askance/classifier.h"
#include "askance/cross_fitting.h"
#include "askance/dataset.h"
#include "askance/deep_gp.h"
#include "askance/detector.h"
#include "askance/drift.h"
#include "askance/limits.h"
#include "askance/regressor.h"
