// SPDX-License-Identifier: GPL-2.0
/* Nothing: for a program whose main() is in a library. */
