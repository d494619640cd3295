"""When and where checks run: due times, host limits, the job queue, workers and the leader."""
