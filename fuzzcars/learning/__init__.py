"""Learning a target from its own source tree and by trial: inputs, words, and the places where words work."""

from fuzzcars.learning.harvesting.files import harvest_roots
from fuzzcars.learning.harvesting.fitting import fitting_format
from fuzzcars.learning.learner import Learner

__all__ = ["Learner", "fitting_format", "harvest_roots"]
