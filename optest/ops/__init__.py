"""An op: its signature, valid shapes, reference and contract, and the sources that ops and calls come from."""
