def worst_inputs(records):
    raise NotImplementedError
