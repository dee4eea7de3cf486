"""Random rooms, noises, microphones, noise suppressors and codecs, to train against."""

from locutor.trainer.channel.chain import ANYWHERE, Channel, Channels
from locutor.trainer.channel.signals import Samples

__all__ = ["ANYWHERE", "Channel", "Channels", "Samples"]
