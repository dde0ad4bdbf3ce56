"""Sends a noisy sine wave through the plugin for ever, and prints how much noise is left."""

import contextlib
import itertools
import sys
import time

import numpy
import tenon

BLOCK = 4800

runtime = tenon.Runtime()
plugin = runtime.load(sys.argv[1])
plugin.watch(print)
smoother = runtime.create("demo.Filter")
random = numpy.random.default_rng(1)

with contextlib.suppress(KeyboardInterrupt):
    for start in itertools.count(step=BLOCK):
        clean = numpy.sin(numpy.arange(start, start + BLOCK) / 2000)
        samples = clean + random.normal(scale=0.5, size=BLOCK)
        smoother.process(samples)
        noise = numpy.std(samples - clean)
        print(f"sent {start + BLOCK}, processed {smoother.processed}, noise {noise:.1f}")
        time.sleep(0.1)
