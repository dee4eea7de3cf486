"""The option that every benchmark on real speech takes."""

import argparse
import os
from pathlib import Path


def speech_parser(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--speech", type=Path, default=os.environ.get("LOCUTOR_SPEECH"))
    return parser
