"""What the report says of the run that made it."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class RunFacts:
    """What it takes to repeat a run.

    Attributes:
        config_text: The run's config, with folders by name alone, as reports get passed around.
        command: The command that repeats the run.
        skipped: For each condition that was asked for and not run, the reason.
    """

    version: str
    engine: str
    config_text: str
    command: str
    skipped: dict[str, str] = field(default_factory=dict)
