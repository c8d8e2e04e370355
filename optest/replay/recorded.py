def read_recorded(line, text, suite):
    raise NotImplementedError
