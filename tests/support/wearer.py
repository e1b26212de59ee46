"""A person who follows prompts, wearing a glove that cannot be driven."""

from glovebench.hil.guided.poses import instruction
from glovebench.hil.sources.simulated import open_simulated
from glovebench.sim.body.poses import CHECK_POSES
from support.gloves import live

POSES = {instruction(pose): pose for pose in ("open", "fist", *CHECK_POSES)}


class Worn:
    def __init__(self, address):
        self.virtual = open_simulated(address, improvise=False).source
        self.links, self.read = self.virtual.links, self.virtual.read
        self.write, self.close = self.virtual.write, self.virtual.close
        self.prompts = []

    @property
    def now_s(self):
        return self.virtual.now_s

    def follow(self, text):
        self.prompts.append(text)
        if text.startswith("Sign: "):
            self.virtual.rest(0.8)
            self.virtual.sign(*text.split()[1:])
        else:
            self.virtual.hold(POSES[text], 1)


def worn_glove(address):
    glove = live(source := Worn(address))
    glove.wearer.prompt = source.follow
    return glove
