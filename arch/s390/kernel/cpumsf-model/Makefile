# SPDX-License-Identifier: GPL-2.0
obj-y += blocks.o controls.o debugfs.o
