"""Load what a step of the experiment takes, call it, and save its result."""

run.workspace.make(run.jobs[rule][name], threads)
