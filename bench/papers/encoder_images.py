"""Fashion-MNIST against MNIST: the end of the GP-encoder paper's Table 1; Figures 2, 5 and 7."""

import gzip
from pathlib import Path
from typing import Any

import numpy as np
from protocol import DATA, Array

import askance

from .encoder_figures import COMPARED
from .encoder_table import AUTOENCODERS, autoencoder, deviation_network
from .workspace import Workspace

SIDE = 28
IDX_HEADER = 16
VARIANTS = 5


def read_images(path: Path) -> Array:
    pixels = np.frombuffer(gzip.decompress(path.read_bytes()), np.uint8, offset=IDX_HEADER)
    return pixels.reshape(-1, SIDE * SIDE) / np.float32(255)


def fitted(work: Workspace, name: str, latents: int, train: Array, steps: int | None = None) -> Any:
    path = work.options.out / "runs" / f"fashion_{name}_{latents}.askance"
    if not path.exists():
        AUTOENCODERS[name](
            latent_dim=latents, hidden=(256, 256), likelihood="bernoulli", n_steps=steps
        ).fit(train).save(path)
    return askance.load(path)


def images(work: Workspace) -> None:
    train, normal = (
        read_images(work.options.fashion / f"{part}-images-idx3-ubyte.gz")
        for part in ("train", "t10k")
    )
    digits = read_images(DATA / "images" / "mnist-t10k-images-idx3-ubyte.gz")
    test, is_outlier = (
        np.vstack([normal, digits]),
        np.r_[np.zeros(len(normal)), np.ones(len(digits))],
    )
    models = {name: fitted(work, name, 16, train) for name in AUTOENCODERS}
    figures = {name: autoencoder(model, train, test, is_outlier) for name, model in models.items()}
    figures["DevNet"] = deviation_network(train, test, is_outlier)
    work.table(
        "fashion",
        ["Model", "log_p", "auroc", "ap"],
        (
            [name, f.get("log_p", ""), f"{f['auroc']:.3f}", f"{f['ap']:.3f}"]
            for name, f in figures.items()
        ),
    )

    with work.plot("figure2", 1, 2, (3.6, 3.4), sharex=True, sharey=True) as axes:
        turn = np.linspace(0, 2 * np.pi, 30)[:, None]
        for ax, name in zip(axes, COMPARED, strict=True):
            mean, variance = fitted(work, name, 2, train, 1500).encode(normal[:250])
            across, up = np.sqrt(variance).T
            ax.plot(
                mean[:, 0] + across * np.cos(turn),
                mean[:, 1] + up * np.sin(turn),
                "r",
                linewidth=0.4,
            )
            ax.plot(*mean.T, "b.", markersize=2)
            ax.set_title(f"{name}: means and one deviation")

    with work.plot("figure5", 1, 2, (4.2, 2.8)) as axes:
        parts = {"Fashion, training": train[:10_000], "Fashion, test": normal, "MNIST": digits}
        for ax, name in zip(axes, COMPARED, strict=True):
            variances = [models[name].encode(rows)[1][:, 0] for rows in parts.values()]
            ax.hist(variances, 50, histtype="step", label=list(parts))
            ax.set(title=name, xlabel="variance of the first latent dimension")
        axes[0].legend()

    # One whole image, and three whose upper and lower halves come from different ones.
    inputs = normal[:4].copy()
    inputs[1:, SIDE * SIDE // 2 :] = normal[[9, 0, 18], SIDE * SIDE // 2 :]
    with work.plot("figure7", 1, 2, (4.2, 3.1)) as axes:
        for ax, name in zip(axes, COMPARED, strict=True):
            grid = np.concatenate(
                [inputs[:, None], models[name].variants(inputs, VARIANTS)], axis=1
            )
            ax.imshow(
                grid.reshape(4, -1, SIDE, SIDE).swapaxes(1, 2).reshape(4 * SIDE, -1), cmap="gray_r"
            )
            ax.set(title=f"{name}: the input, then variants", xticks=[], yticks=[])
