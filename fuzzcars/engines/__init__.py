"""What makes and runs mutants: Atheris on this machine, or on the workers of a cluster."""
