"""A step of an experiment: a function of this package, and the steps whose results it takes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from importlib import import_module
from typing import Any, get_type_hints

from emaflow.core.digests import digest
from emaflow.core.parallel import ordered_map
from emaflow.experiment.context import Context


@dataclass(frozen=True, eq=False)
class Step:
    """Steps that would give the same result have the same name, which is how conditions share work.

    Attributes:
        task: MODULE.FUNCTION. It is imported only to run, so that planning stays quick.
        arguments: The function's, after the context. A step, or a tuple of steps, stands for its result.
        after: Steps that only prepare the way, by filling the store of analyses.
        files: Digests of whatever else it reads, which change its name.
        inline: So quick that it runs within each job that needs it, and is never saved.
    """

    task: str
    label: str
    arguments: dict[str, Any]
    after: tuple["Step", ...] = ()
    files: tuple[str, ...] = ()
    inline: bool = field(default=False, kw_only=True)

    @property
    def rule(self) -> str:
        return self.task.rpartition(".")[2]

    @cached_property
    def name(self) -> str:
        return f"{self.label}-{digest(self.task, self.arguments, self.files)[:8]}"

    def __repr__(self) -> str:
        return f"{self.rule}/{self.name}"

    @property
    def result_type(self) -> Any:
        return get_type_hints(self._function)["return"]

    def needs(self) -> Iterator["Step"]:
        """The saved steps that must be done first."""
        for value in (*self.arguments.values(), self.after):
            for part in value if isinstance(value, tuple) else (value,):
                if isinstance(part, Step):
                    yield from part.needs() if part.inline else (part,)

    def run(self, context: Context, result_of: Callable[["Step"], Any]) -> Any:
        def resolved(value: Any) -> Any:
            if isinstance(value, tuple):
                return tuple(map(resolved, value))
            return result_of(value) if isinstance(value, Step) else value

        return self._function(context, **{name: resolved(value) for name, value in self.arguments.items()})

    @property
    def _function(self) -> Callable[..., Any]:
        module, function = self.task.split(".")
        return getattr(import_module(f"{__package__}.{module}"), function)


class Experiment:
    """Runs steps in this process, each once. The workflow runs the same steps as jobs."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self._results: dict[str, Any] = {}

    def result(self, step: Step) -> Any:
        if repr(step) not in self._results:
            for earlier in step.after:
                self.result(earlier)
            self._side_by_side(step)
            self._results[repr(step)] = step.run(self.context, self.result)
        return self._results[repr(step)]

    def _side_by_side(self, step: Step) -> None:
        """Steps that are given together, such as an ensemble's members, run in threads."""
        for group in step.arguments.values():
            if isinstance(group, tuple) and all(isinstance(member, Step) for member in group):
                for earlier in (need for member in group for need in member.needs()):
                    self.result(earlier)
                list(ordered_map(self.result, group, self.context.threads))
