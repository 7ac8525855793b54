// SPDX-License-Identifier: GPL-2.0
/* The libraries of faults.c: the plugin with -DPLUGIN, else the one it is linked with. */
#include "faults.h"

#ifdef PLUGIN
DEFINE_TOUCH(plugin)
#else
DEFINE_TOUCH(library)
#endif
