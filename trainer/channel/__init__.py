"""Random rooms, noises, microphones, noise suppressors and codecs, to train against."""

from locutor.trainer.channel.chain import ANYWHERE, Channel, Channels

__all__ = ["ANYWHERE", "Channel", "Channels"]
