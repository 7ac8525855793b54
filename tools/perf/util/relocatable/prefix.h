/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_INSTALL_PREFIX_H
#define __PERF_INSTALL_PREFIX_H

/*
 * The folder above the one that holds this program, if it has @exec_path in
 * it, and else @built_for. The result lives as long as the program.
 */
const char *perf_install_prefix(const char *built_for, const char *exec_path);

#endif /* __PERF_INSTALL_PREFIX_H */
