"""Write files for the user, by the function that has the rule's name."""

from emaflow.jobs import publishing

getattr(publishing, rule)(run, run.jobs[rule][name])
