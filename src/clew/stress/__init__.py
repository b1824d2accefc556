"""Try a program on one of the judge problems, and find a small input on which it goes wrong."""

from clew.stress.hunt import Failure, Report, inputs, run

__all__ = ["Failure", "Report", "inputs", "run"]
