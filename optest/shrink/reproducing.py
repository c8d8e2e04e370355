def reproduce(records, jobs, sessions, folder):
    raise NotImplementedError
