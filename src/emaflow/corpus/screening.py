"""The checks that compare recordings, within each placement. They learn from the training side."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

from emaflow.core.channels import Channel, sensors_of
from emaflow.core.conditions import Split
from emaflow.corpus.consistency import check_consistency
from emaflow.corpus.findings import Findings, Severity, some
from emaflow.corpus.records import Corpus, Finding, Fold
from emaflow.corpus.sensors import MIN_RECORDINGS, Fault, ReferenceStatistics, sensor_statistics
from emaflow.corpus.splits import Division, marks_of

MIN_TRAINING = 3
# A recording with no other exclusion still trains the networks, on its other sensors.
SENSOR_FAULTS = frozenset({"dropout", "jump", "detached", "displaced"})


class Screening:
    """Screens the folds of one split."""

    def __init__(self, corpus: Corpus, split: Split) -> None:
        self.corpus, self.split = corpus, split
        recordings = corpus.recordings.values()
        self._statistics = {r.id: sensor_statistics(r.track) for r in recordings if r.track}
        found = _exclusions(corpus.findings)
        self._excluded = {r.id: found.get(r.id, set()) | found.get(r.file_id, set()) for r in recordings}
        self._placements = defaultdict(list)
        for recording in sorted(recordings, key=lambda recording: recording.id):
            self._placements[recording.placement].append(recording.id)

    def unfit_to_draw(self) -> set[str]:
        """The recordings with any fault. As there are no sides yet, each is judged against all the others."""
        unfit = {name for name, kinds in self._excluded.items() if kinds or name not in self._statistics}
        for names in self._placements.values():
            unfit.update(self._faults(self._reference(names), names))
        return unfit

    def screen(self, division: Division) -> Fold:
        corpus, test = self.corpus, division.test
        held_out = set(test) - set(division.offered)
        overall, each = Findings(), {name: Findings(name) for name in corpus.recordings}
        consistency = check_consistency(corpus, division.offered, test)
        distinct = self._without_test_sentences(division.offered, sorted(held_out), each)
        offered = (self._statistics.keys() & distinct) - _exclusions(consistency).keys()
        faults: dict[str, list[Fault]] = {}
        train, partial, calibration = [], [], []
        for placement, names in self._placements.items():
            own = [name for name in names if name in offered and self._excluded[name] <= SENSOR_FAULTS]
            reference = self._reference(own)
            found = self._faults(reference, own)
            usable = [name for name in own if len(self._untrusted(name, found)) < len(corpus.channels)]
            if len(usable) >= MIN_TRAINING or len(self._placements) == 1:
                train += [name for name in usable if not self._excluded[name] and name not in found]
                partial += [name for name in usable if self._excluded[name] or name in found]
                self._check_sensors(overall, reference, own, placement)
                faults |= self._faults(reference, [n for n in names if n in offered or n in held_out])
                continue
            for name in usable:
                _report_too_little(each[name], placement, len(usable))
            if held_out.intersection(names):  # nothing of this reaches training
                faults |= (found := self._faults(self._reference(names), names))
                calibration += self._calibration(names, held_out, found)
        for name in sorted(faults.keys() & {*offered, *test}):
            path = corpus.recordings[name].ema or corpus.recordings[name].audio
            for fault in faults[name]:
                severity: Severity = "note" if name in held_out else "exclusion"
                each[name].add(severity, fault.kind, fault.cause, fault.remedy, path)
        sides = sorted({*division.offered, *test, *calibration})
        faulty = {name: channels for name in sides if (channels := self._untrusted(name, faults))}
        self._report_test_faults(overall, test, faulty)
        reported = [
            *consistency,
            *(found for findings in (overall, *each.values()) for found in findings.found),
        ]
        fold = Fold(
            train=tuple(sorted(train)),
            test=tuple(test),
            held_out=division.held_out,
            faulty=faulty,
            partial=tuple(sorted(partial)),
            calibration=tuple(sorted(calibration)),
        )
        return replace(fold, findings=(*self._check_remainder(fold, division.offered, reported), *reported))

    def _reference(self, names: Iterable[str]) -> ReferenceStatistics | None:
        sound = [name for name in names if name in self._statistics and self._excluded[name] <= SENSOR_FAULTS]
        return ReferenceStatistics.of({name: self._statistics[name] for name in sound})

    def _faults(self, reference: ReferenceStatistics | None, names: Iterable[str]) -> dict[str, list[Fault]]:
        judged = (name for name in names if name in self._statistics)
        return {
            name: found
            for name in judged
            if reference and (found := reference.faults(self._statistics[name]))
        }

    def _untrusted(self, name: str, faults: Mapping[str, list[Fault]]) -> tuple[str, ...]:
        """Where most sensors are out of place, the rest are not to be trusted either."""
        recording, channels = self.corpus.recordings[name], self.corpus.channels
        sensors = {sensor for fault in faults.get(name, ()) for sensor in fault.sensors}
        if recording.track is None or 2 * len(sensors) > len(sensors_of(channels)):
            return channels
        return tuple(c for c in channels if c in recording.faulty or Channel.named(c).sensor in sensors)

    def _calibration(
        self, names: list[str], test: Collection[str], faults: Mapping[str, list[Fault]]
    ) -> list[str]:
        """Untested recordings without faults, if there are enough of them."""
        sound = [name for name in names if not self._untrusted(name, faults)]
        untested = [name for name in sound if name not in test]
        return untested if len(untested) >= MIN_RECORDINGS else sound or names

    def _check_sensors(
        self, findings: Findings, reference: ReferenceStatistics | None, names: list[str], placement: str
    ) -> None:
        if reference:
            folders = [path.parent for name in names if (path := self.corpus.recordings[name].ema)]
            reference.check_still(findings, f" in {placement}" * (len(self._placements) > 1), *folders)
            reference.check_drift(findings, *folders)

    def _without_test_sentences(
        self, offered: Sequence[str], test: Sequence[str], each: Mapping[str, Findings]
    ) -> list[str]:
        recordings = self.corpus.recordings
        tested = {
            mark: recordings[name]
            for name in reversed(test)
            for mark in marks_of(recordings[name], self.split)
        }
        kept = []
        for recording in map(recordings.__getitem__, offered):
            if shared := marks_of(recording, self.split) & tested.keys():
                twin = tested[min(shared)]
                what = "audio" if self.split.sentences == "shared" else "sentence"
                cause = f"it repeats the {what} of the test recording {twin.id}, and would flatter the scores"
                remedy = "Put all repetitions of a sentence on the test list, or none; or use no list."
                if recording.whole:
                    remedy = "None is needed: the other pieces of its recording still train."
                each[recording.id].add(
                    "exclusion", "test-sentence", cause, remedy, recording.audio, twin.audio
                )
            else:
                kept.append(recording.id)
        return kept

    def _report_test_faults(
        self, findings: Findings, test: Sequence[str], faulty: Mapping[str, tuple[str, ...]]
    ) -> None:
        everything = self.corpus.channels
        sensors = {
            name: "all" if own == everything else " ".join(sensors_of(own)) for name, own in faulty.items()
        }
        if unscored := [f"{name} ({sensors[name]})" for name in test if name in faulty]:
            cause = f"these sensors of test recordings are faulty, and are not scored: {some(unscored, 20)}"
            findings.add("note", "test-faults", cause, "Remedy their faults, or test on other recordings.")
        if damaged := [name for name in test if self._excluded[name] - SENSOR_FAULTS and name not in faulty]:
            cause = f"these have sound EMA but other faults, and are scored all the same: {some(damaged, 20)}"
            findings.add(
                "note", "test-faults", cause, "Remedy their faults, or list them under corpus.exclude."
            )

    def _check_remainder(self, fold: Fold, offered: Sequence[str], found: list[Finding]) -> list[Finding]:
        """Losing most of a corpus points to one cause, which the user should see before hours of training."""
        corpus, findings = self.corpus, Findings()
        exclusions = _exclusions([*corpus.findings, *found])
        unread = exclusions.keys() - {name for r in corpus.recordings.values() for name in (r.id, r.file_id)}
        total = len(offered) + len(unread)
        fit = len(fold.train) + sum(exclusions.get(name) == {"dropout"} for name in fold.partial)
        is_explained = any(
            finding.kind in ("missing", "sensors") and finding.severity == "error"
            for finding in corpus.findings
        )
        if (len(fold.train) < MIN_TRAINING or 2 * fit < total) and not is_explained:
            cause = f"only {len(fold.train)} of {total} recordings are fit for training"
            remedy = f"Training needs at least {MIN_TRAINING} recordings that are not test sentences."
            if exclusions:
                remedy = (
                    "Remedy the exclusions, or accept them by listing those recordings under corpus.exclude."
                )
            findings.add("error", "too-few", cause, remedy)
        elif not corpus.sensors_named:
            self._check_channels(findings, offered)
        return findings.found

    def _check_channels(self, findings: Findings, offered: Sequence[str]) -> None:
        """The channels were chosen before the draw. The training side must choose them too."""
        measured = [self._statistics[name] for name in offered if name in self._statistics]
        counts = Counter(sensor for statistics in measured for sensor in statistics.measured)
        for sensor in sensors_of(self.corpus.channels):
            if 2 * counts[sensor] <= len(measured):
                cause = (
                    f"only {counts[sensor]} of {len(measured)} recordings on the training side have {sensor}"
                )
                findings.add("error", "sensors", cause, "Say which sensors to model, under corpus.sensors.")


def _exclusions(findings: Iterable[Finding]) -> dict[str, set[str]]:
    """The kinds of exclusion, by id."""
    kinds = defaultdict(set)
    for finding in findings:
        if finding.severity == "exclusion":
            kinds[finding.id].add(finding.kind)
    return dict(kinds)


def _report_too_little(findings: Findings, placement: str, count: int) -> None:
    cause = (
        f"{placement} has {count} to train on, and {MIN_TRAINING} are needed to tell where its sensors sit"
    )
    remedy = (
        f"Add recordings, join it to a session with the same sensor positions, or exclude '{placement}/*'."
    )
    findings.add("exclusion", "too-little", cause, remedy)
