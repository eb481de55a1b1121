"""Everything that a fitted model says about some rows, as named arrays of numbers."""

import numpy as np

import askance


def every_answer(model, rows, y):
    answers = {}
    if hasattr(model, "anomaly_score"):
        answers["score"] = model.anomaly_score(rows)
    if isinstance(model, askance.Detector):
        answers |= _of_detector(model, rows)
    if hasattr(model, "encode"):
        answers["latents"] = np.hstack(model.encode(rows))
        answers["reconstruction"] = model.reconstruct(rows)
    if hasattr(model, "predict_distribution"):
        answers |= _of_distribution(model.predict_distribution(rows), y)
    if isinstance(model, askance.Regressor):
        answers["unfamiliarity"] = np.c_[model.unfamiliarity(rows)]
    if isinstance(model, askance.Classifier):
        answers["chances"] = model.predict_proba(rows)
        answers["sets"] = np.hstack([model.predict_set(rows, 0.9, each) for each in (False, True)])
        answers["label_noise"] = model.label_noise_
    if hasattr(model, "feature_importances_"):
        answers["surprise"] = np.c_[model.surprise(rows, y)]
        answers["importances"] = model.feature_importances_
        answers["parts"] = model.explain(rows[:4]).parts
    if hasattr(model, "objective_"):
        answers["objective"] = model.objective_
    return answers


def _of_detector(model, rows):
    explanation = model.explain(rows)
    return {
        "p_value": model.p_value(rows),
        "threshold": model.threshold_,
        "contribution": explanation.contribution,
        "typical": explanation.typical_numbers,
        "usual_range": np.hstack([explanation.low, explanation.high]),
        "map": model.embed(rows),
    }


def _of_distribution(predicted, y):
    return {
        "mean": predicted.mean(),
        "std": predicted.std(),
        "model_std": predicted.model_std(),
        "quantile": predicted.quantile([0.1, 0.5, 0.9]),
        "interval": predicted.interval(0.9),
        "cdf": predicted.cdf(y),
    }
