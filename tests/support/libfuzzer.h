/* SPDX-License-Identifier: GPL-2.0 */
/* What libFuzzer offers to a target. It has no header for C. */
#ifndef LIBFUZZER_H
#define LIBFUZZER_H

#include <stddef.h>
#include <stdint.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

#endif /* LIBFUZZER_H */
