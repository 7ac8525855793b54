# SPDX-License-Identifier: GPL-2.0
obj-y += core-pmu.o counter.o debugfs.o filters.o nmi.o replay.o skid.o synth.o units.o watch.o
