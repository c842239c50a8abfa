"""What runs beside the fuzzing and feeds it: the learner, the model, and the care of the queue."""
