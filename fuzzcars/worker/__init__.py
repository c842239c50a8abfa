"""The processes that run a target. They never import torch."""
