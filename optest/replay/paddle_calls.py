from optest.replay.model import Unmapped


class PaddleReader:
    def __init__(self, suite):
        self.suite = suite

    def read(self, line, text):
        return Unmapped(line, "", "not a recorded call")
