def run_exhaustive(job, sessions):
    raise NotImplementedError
