def exhaustive_jobs(jobs, untried, case):
    raise NotImplementedError
