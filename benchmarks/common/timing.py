"""The one timing loop. Rivals take turns, and each keeps its best round, so that other load falls on all alike."""

import os
import subprocess
import sys
import time
from typing import NamedTuple

# A child's peak memory starts from its parent's, so a small process does the measuring.
METER = """
import os, sys
silent = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
_, status, used = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=silent), 0)
print(os.waitstatus_to_exitcode(status), used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)
"""
# No BLAS threads to start, and cached bytecode.
ENVIRONMENT = os.environ | {"OPENBLAS_NUM_THREADS": "1", "PYTHONDONTWRITEBYTECODE": ""}
UNKNOWN_SPEAKER = 3  # An exit code that is an answer.


class ProcessCost(NamedTuple):
    seconds: float
    megabytes: float


def timed(job):
    """What the job returns, and its processor seconds."""
    start = time.process_time()
    return job(), time.process_time() - start


def seconds_of(job):
    return timed(job)[1]


def process_cost(command, folder=None):
    """The processor time and peak memory of a program, which is named by its whole path."""
    used = subprocess.check_output([sys.executable, "-Sc", METER, *command], cwd=folder, env=ENVIRONMENT)
    code, *cost = map(float, used.split())
    if code not in (0, UNKNOWN_SPEAKER):
        raise subprocess.CalledProcessError(int(code), command)
    return ProcessCost(*cost)


def race(rivals, rounds, cost=seconds_of):
    """The least `cost` of each rival's job, by name."""
    costs = [{name: cost(job) for name, job in rivals.items()} for _ in range(rounds)]
    return {name: min(each[name] for each in costs) for name in rivals}


def on_each(work, inputs):
    """A job that does `work` on inputs which are made beforehand."""
    inputs = list(inputs)

    def job():
        for each in inputs:
            work(each)

    return job
