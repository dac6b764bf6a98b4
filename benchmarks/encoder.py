"""The encoder beside the same layers in torch, which must be installed, in times real time.

python -m benchmarks.encoder [--encoder NAME] [--torch-python PYTHON]
"""

import argparse
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np

REPEATS = 5
LENGTHS_S = (3.5, 10.0)
RATE_HZ = 16_000


def timed(encode: Callable[[np.ndarray], np.ndarray], samples: np.ndarray) -> tuple[np.ndarray, float, float]:
    """The states, and the median speeds by the clock and by CPU time."""
    states, wall, cpu = encode(samples), [], []
    for _ in range(REPEATS):
        started = time.perf_counter(), time.process_time()
        encode(samples)
        wall.append(time.perf_counter() - started[0])
        cpu.append(time.process_time() - started[1])
    return states, len(samples) / RATE_HZ / median(wall), len(samples) / RATE_HZ / median(cpu)


def with_torch(name: str) -> Callable[[np.ndarray], np.ndarray]:
    """As emaflow 0.1.0 ran it, on one thread."""
    import torch
    from transformers import AutoFeatureExtractor, AutoModel

    torch.set_num_threads(1)
    extractor, model = AutoFeatureExtractor.from_pretrained(name), AutoModel.from_pretrained(name).encoder
    depth, gelu = len(model.layers), torch.nn.functional.gelu

    @torch.inference_mode()
    def encode(samples: np.ndarray) -> np.ndarray:
        steps = len(samples) // 320 + 1
        padded = np.pad(samples, (0, (steps + 2) * 320 - len(samples))).astype(np.float32)
        values = extractor(padded, sampling_rate=RATE_HZ, padding="longest", return_tensors="pt")
        state = gelu(model.conv2(gelu(model.conv1(values.input_features)))).transpose(1, 2)
        states = [state + model.embed_positions.weight[: state.shape[1]]]
        for layer in model.layers[: depth // 2]:
            states.append(layer(states[-1], None))
        return torch.stack(states[depth // 3 :]).mean(dim=0)[0, :steps].numpy()

    return encode


def compare(name: str, torch_python: str, file: Path) -> None:
    from emaflow.core.parallel import available_cores
    from emaflow.core.resources import DEMO_CORPUS
    from emaflow.features.encoder import encode
    from emaflow.features.level import normalise
    from emaflow.formats.audio import list_audio, read_speech

    speech = normalise(np.concatenate([read_speech(path) for path in list_audio(DEMO_CORPUS / "audio")[:5]]))
    ways = {
        "float32": (1, True),
        "int8": (1, False),
        f"int8, {available_cores()} cores": (available_cores(), False),
    }
    for length_s in LENGTHS_S:
        samples = speech[: round(length_s * RATE_HZ) - 1]
        np.savez(file, samples=samples)
        subprocess.run([torch_python, "-I", __file__, "--encoder", name, "--answer", file], check=True)
        with np.load(file) as answer:
            results = {"torch": (answer["states"], *answer["speeds"])}
        for way, how in ways.items():
            results[way] = timed(lambda samples, how=how: encode(name, samples, *how), samples)
        reference = results["torch"][0]
        for way, (states, wall, cpu) in results.items():
            error = np.sqrt(np.mean(((states - reference) / reference.std(axis=0)) ** 2))
            print(
                f"{length_s:g} s\t{way}\twall={wall:.1f}\tcpu={cpu:.1f}\tdifference={error:.2%}", flush=True
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--encoder", default="openai/whisper-small")
    parser.add_argument("--torch-python", default=sys.executable, help="a Python with torch and transformers")
    parser.add_argument("--answer", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.answer:
        states, *speeds = timed(with_torch(options.encoder), np.load(options.answer)["samples"])
        np.savez(options.answer, states=states, speeds=speeds)
    else:
        with TemporaryDirectory() as folder:
            compare(options.encoder, options.torch_python, Path(folder, "exchange.npz"))


if __name__ == "__main__":
    main()
