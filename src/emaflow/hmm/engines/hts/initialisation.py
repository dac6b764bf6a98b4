"""Baum-Welch within the phones' boundaries, by HRest."""

from collections import defaultdict
from collections.abc import Sequence
from copy import deepcopy
from itertools import pairwise

from emaflow.core.arrays import Singles
from emaflow.core.parallel import ordered_map
from emaflow.hmm.engines.hts.mmf import htk_streams, unit_name, write_header, write_lone_model
from emaflow.hmm.engines.hts.mmf_reader import Densities, read_stay, read_untied
from emaflow.hmm.engines.hts.workspace import Workspace, failure
from emaflow.hmm.engines.interface import Utterance
from emaflow.hmm.model.hmms import Hmms, Units
from emaflow.hmm.model.update import STAY_RANGE, VOICED_RANGE

# The least weight of the voiced and of the unvoiced space, in HTK's unit of 1e-5.
WEIGHT_FLOOR = round(VOICED_RANGE[0] * 1e5)


def initialise(
    workspace: Workspace, hmms: Hmms, units: Units, utterances: Sequence[Utterance], passes: int, threads: int
) -> Hmms:
    if not passes:
        return hmms
    examples = _examples(utterances)
    parts = htk_streams(hmms.streams)

    def train(unit: int) -> tuple[list[Densities], Singles]:
        name = unit_name(unit)
        with workspace.job() as job:
            write_header(job.folder / "header", hmms)
            write_lone_model(job.folder / name, hmms, units, unit)
            segments = (
                f"r{index}.htk={workspace.features(utterance.statics, hmms.streams)}[{start},{end - 1}]"
                for index, (utterance, start, end) in enumerate(examples[unit])
            )
            job.write("segments.scp", segments)
            (job.folder / "new").mkdir()
            options = f"-T 1 -B -m 1 -e 0 -i {passes} -w {WEIGHT_FLOOR}"
            output = job.run("HRest", f"{options} -S segments.scp -H header -M new {name}")
            data = job.read(f"new/{name}", "HRest", output)
        if output.count(f" using {len(examples[unit])} examples") != passes:
            raise failure("HRest", f"did not use all {len(examples[unit])} examples of a phone", output)
        densities, stay = read_untied(data, parts, hmms.states), read_stay(data, hmms.states)
        if len(stay) != 1 or len(densities[0].rows) != hmms.states:
            raise failure("HRest", "saved an incomplete model", output)
        return densities, stay[0]

    result = deepcopy(hmms)
    for unit, (densities, stay) in zip(examples, ordered_map(train, examples, threads), strict=True):
        result.stay[units.transitions[unit]] = stay.astype(float).clip(*STAY_RANGE)
        for part, new in zip(parts, densities, strict=True):
            gaussians = result.gaussians[part.name]
            cells = units.leaves[part.name][unit][:, None], part.columns
            gaussians.mean[cells], gaussians.variance[cells] = new.mean, new.variance
            if gaussians.voiced is not None:
                gaussians.voiced[cells] = new.voiced
    return result


def _examples(utterances: Sequence[Utterance]) -> dict[int, list[tuple[Utterance, int, int]]]:
    """Where each unit is spoken: the utterance, the first frame and the frame after the last."""
    examples = defaultdict(list)
    for utterance in utterances:
        if utterance.boundaries is None:
            raise ValueError(f"{utterance.id} has no phone boundaries")
        spans = pairwise(utterance.boundaries.tolist())
        for unit, (start, end) in zip(utterance.units.tolist(), spans, strict=True):
            examples[unit].append((utterance, start, end))
    return examples
