"""The exported C, built for this computer and called from Python."""

import ctypes
import subprocess
from functools import cache

import numpy as np

import glovebench as gb
from glovebench.firmware.export.portable import PortableModel
from glovebench.firmware.export.sources import c_files
from glovebench.sim.body.vocabulary import load_vocabulary
from glovebench.sim.scenario import load_scenario

DRIVER = """
#include <stdio.h>
#include "glove_words.h"
static glove_words words;
static char text[GLOVE_TEXT_BYTES];
const char *name(int word) { return glove_words_text(word, text); }
void feed(const float *rows, long count, int *heard) {
  for (long n = 0; n < count; n++) heard[n] = glove_words_feed(&words, rows + n * GLOVE_CHANNELS);
  heard[count] = glove_words_flush(&words);
}
"""
STRICT = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror"]


class Compiled:
    def __init__(self, model, folder, calibration=None):
        self.layout = model.layout
        folder.mkdir(parents=True, exist_ok=True)
        files = c_files(PortableModel.of(model, calibration)) | {"driver.c": DRIVER}
        for name, text in files.items():
            (folder / name).write_text(text, "utf-8")
        checks = ["-fsanitize=undefined", "-fsanitize-undefined-trap-on-error"]
        build = ["cc", *STRICT, *checks, "-O2", "-shared", "-fPIC", "glove_words.c", "driver.c"]
        subprocess.run([*build, "-o", "words.so", "-lm"], cwd=folder, check=True)
        self._c = ctypes.CDLL(str(folder / "words.so"))
        self._c.name.restype = ctypes.c_char_p

    def text(self, number):
        return self._c.name(number).decode()

    def words(self, frames):
        """Of frames at the model's rate. It is flushed at each break, and at the end."""
        found = []
        for run in frames.select(self.layout).runs():
            rows, heard = np.ascontiguousarray(run.values, "f4"), np.empty(len(run) + 1, np.intc)
            self._c.feed(rows.ctypes, ctypes.c_long(len(rows)), heard.ctypes)
            found += [self.text(each) for each in heard[heard >= 0].tolist()]
        return found


def one_handed_words(count):
    vocabulary = load_vocabulary(load_scenario().vocabulary)
    return [each for each in vocabulary.words if not vocabulary.sign(each).two_handed][:count]


@cache
def tiny_model():
    """Of the reference glove's right hand."""
    scenario = load_scenario("typical", {"board.hands": "right"})
    takes = gb.simulate_dataset(scenario, signers=16, words=one_handed_words(12))
    return gb.train(takes, "tiny")
