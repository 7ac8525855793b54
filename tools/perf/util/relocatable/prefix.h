/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_INSTALL_PREFIX_H
#define __PERF_INSTALL_PREFIX_H

/*
 * The prefix under which perf is installed: for PREFIX/bin/perf, that is PREFIX
 * if the directory PREFIX/@exec_path exists, and otherwise @built_for. The
 * result is never freed.
 */
const char *perf_install_prefix(const char *built_for, const char *exec_path);

#endif /* __PERF_INSTALL_PREFIX_H */
