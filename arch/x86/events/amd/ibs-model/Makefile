# SPDX-License-Identifier: GPL-2.0
obj-y += core-pmu.o debugfs.o engine.o replay.o synth.o
