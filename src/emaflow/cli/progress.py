"""A line for each job, in place of Snakemake's six."""

import logging
import sys

_CHATTER = (
    "Assuming unrestricted",
    "Building DAG",
    "Complete log",
    "Rules claiming",
    "Select jobs",
    "Using ",
    # A job's own message says why it failed.
    "RuleException:\nCalledProcessError",
)


class Progress(logging.Filter):
    """A filter for Snakemake's logger. Warnings, errors and a cluster's job ids pass."""

    percent = 0

    def filter(self, record: logging.LogRecord) -> bool:
        facts = vars(record)
        event = str(facts.get("event"))
        if event == "progress":
            self.percent = 100 * facts["done"] // facts["total"]
        elif event == "job_info" and facts["rule_name"] != "all":
            task = facts["rule_msg"] or facts["rule_name"]
            print(f"[{self.percent:3}%] {task}", file=sys.stderr)
        is_routine = (
            event.startswith(("progress", "job_", "group_", "run_", "resources_")) and "error" not in event
        )
        return not is_routine and not str(record.msg).startswith(_CHATTER)
