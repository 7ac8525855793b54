/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where a BPF program finds each register in its pt_regs context.
 *
 * The tables are keyed by ELF machine and use nothing of the host, so any
 * host can generate and test code for every architecture.
 */
#ifndef __PERF_BPF_GEN_REGS_H
#define __PERF_BPF_GEN_REGS_H

#include <stdbool.h>

#define PT_REGS_MAX_ARGS 8

/**
 * struct pt_reg - one register
 * @name: what the kernel calls it, without a '%'
 * @offset: the byte offset of its slot in pt_regs
 * @dwarf: its DWARF number, or -1
 * @perf_reg: its PERF_REG_* bit in sample_regs_intr, or -1 if no sample has it
 */
struct pt_reg {
	const char *name;
	int offset;
	int dwarf;
	int perf_reg;
};

/**
 * struct pt_regs_table - the registers of one kind of task
 * @regs: the registers; one with two names has two entries
 * @nr_regs: the length of @regs
 * @slot_size: the bytes that a register takes in pt_regs
 * @word_size: the bytes of a register, and of a pointer, as the task sees them;
 *	less than @slot_size for a 32-bit task on a 64-bit kernel
 * @big_endian: the byte order
 * @sp: the name of the stack pointer
 * @pc: the name of the program counter
 * @retval: the name of the register that holds a function's result
 * @retval_high: with 4-byte words, that for the upper half of an 8-byte result
 * @args: the names of those that hold its first integer arguments, then NULL
 * @stack_args: how far above the stack pointer the others start, at its first instruction
 * @nr_float_args: how many floating-point arguments are sure to have registers of their own
 * @max_struct_arg: up to this size, a structure of integers is passed and returned in registers
 */
struct pt_regs_table {
	const struct pt_reg *regs;
	unsigned int nr_regs;
	unsigned int slot_size;
	unsigned int word_size;
	bool big_endian;
	const char *sp;
	const char *pc;
	const char *retval;
	const char *retval_high;
	const char *args[PT_REGS_MAX_ARGS];
	unsigned int stack_args;
	unsigned int nr_float_args;
	unsigned int max_struct_arg;
};

#define pt_regs_table__for_each(table, reg) \
	for ((reg) = (table)->regs; (reg) < (table)->regs + (table)->nr_regs; (reg)++)

/*
 * The table for EM_X86_64, EM_386 (a task on an x86-64 kernel), EM_AARCH64,
 * EM_ARM or EM_S390 (64-bit); NULL for any other machine.
 */
const struct pt_regs_table *pt_regs_table__find(unsigned int e_machine);

/* The machine that this code was compiled for, or EM_NONE if it has no table. */
unsigned int pt_regs_host_machine(void);

/* These return NULL if there is no such register. */
const struct pt_reg *pt_regs_table__by_name(const struct pt_regs_table *table, const char *name);
const struct pt_reg *pt_regs_table__by_dwarf(const struct pt_regs_table *table, unsigned int nr);

/**
 * regs_query_register_offset() - find a register in pt_regs
 * @e_machine: the ELF machine
 * @name: the register's name, without a '%'
 *
 * Return: its byte offset, or -EINVAL if there is no such register, as from
 * the kernel's function of this name.
 */
int regs_query_register_offset(unsigned int e_machine, const char *name);

#endif /* __PERF_BPF_GEN_REGS_H */
