"""Try a program on one of the judge problems, and find a small input on which it goes wrong."""

from clew.stress.differential import Failure, Report, inputs, run
from clew.stress.process import killing_orphans

__all__ = ["Failure", "Report", "inputs", "killing_orphans", "run"]
