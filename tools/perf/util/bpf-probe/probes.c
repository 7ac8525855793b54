// SPDX-License-Identifier: GPL-2.0
/*
 * Naming a program's sites, and adding them to tracefs.
 */
#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <api/fs/tracing_path.h>
#include <linux/string.h>

#include "util/probe-file.h"
#include "cleanup.h"
#include "object.h"
#include "target.h"

/* Whether @event is @name or @name_N. */
static bool is_site_of(const char *event, const char *name)
{
	if (!strstarts(event, name))
		return false;
	event += strlen(name);
	return !*event || (*event == '_' && event[1] &&
	       !event[1 + strspn(event + 1, "0123456789")]);
}

static void remove_stale(const char *name)
{
	char *path = get_events_file(BPF_PROBE_GROUP);
	struct dirent **events;
	int count = path ? scandir(path, &events, NULL, NULL) : -1;

	for (int i = 0; i < count; i++) {
		if (is_site_of(events[i]->d_name, name))
			owned_probes__remove_stale(BPF_PROBE_GROUP, events[i]->d_name);
		free(events[i]);
	}
	if (count >= 0)
		free(events);
	put_events_file(path);
}

static bool exists(const char *event)
{
	return owned_probes__name_is_taken(BPF_PROBE_GROUP, event);
}

/* An entry probe and a return probe may share a NAME. */
static const char *name_suffix(const struct probe_program *program)
{
	const struct probe_object *object = program->object;

	for (int i = 0; program->target.retprobe && i < object->nr_programs; i++) {
		const struct probe_program *other = &object->programs[i];

		if (other->section.probe && !other->target.retprobe &&
		    !strcmp(other->pev.event, program->pev.event))
			return "__return";
	}
	return "";
}

/* The first free one of @name, @name_1, and so on. */
static int choose_name(struct probe_program *program, const char *name, char **result)
{
	char event[EVENT_NAME_SIZE];
	int len = snprintf(event, sizeof(event), "%s", name);

	for (int i = 1; len < EVENT_NAME_SIZE && exists(event); i++)
		len = snprintf(event, sizeof(event), "%s_%d", name, i);
	if (len >= EVENT_NAME_SIZE)
		return probe_program__error(program,
					    "the name is too long: an event's name has at most %d characters",
					    EVENT_NAME_SIZE - 1);
	*result = strdup(event);
	return *result ? 0 : -ENOMEM;
}

static int add_site(struct probe_program *program, int index, int events_fd)
{
	struct probe_trace_event tev = program->pev.tevs[index];
	struct probe_site *site = &program->sites[index];
	char group[] = BPF_PROBE_GROUP, alias[PATH_ALIAS_SIZE], *command;
	int file, err;

	tev.group = group;
	tev.event = site->event;
	tev.nargs = 0;
	tev.args = calloc(site->nr_values + 1, sizeof(*tev.args));
	if (!tev.args)
		return -ENOMEM;
	for (struct probe_value *value = site->values; value < site->values + site->nr_values;
	     value++) {
		if (value->recorded)
			tev.args[tev.nargs++] = (struct probe_trace_arg){
				.name = value->name, .value = value->recorded,
			};
	}

	file = tev.uprobes ? probe_target__alias(tev.point.module, alias) : -1;
	if (file >= 0)
		tev.point.module = alias;

	command = synthesize_probe_trace_command(&tev);
	err = command ? owned_probes__add(events_fd, group, site->event, command) : -EINVAL;
	if (err)
		err = probe_program__error(program,
					   "the kernel refused the probe: %s. %s/error_log may say why",
					   strerror(-err), tracing_path_mount());
	if (file >= 0)
		close(file);
	free(command);
	free(tev.args);
	return err;
}

static int add_sites(struct probe_program *program, const char *name, int events_fd)
{
	int err = 0;

	remove_stale(name);
	if (exists(name) && !program->section.force)
		return probe_program__error(program,
					    "%s:%s already exists and is in use: choose another name, or put force=yes; before it to take the next free one",
					    BPF_PROBE_GROUP, name);

	for (int i = 0; !err && i < program->nr_sites; i++) {
		/* The probe finder has warned of a site that the kernel would not allow. */
		if (!program->target.uprobe && !program->pev.tevs[i].point.symbol)
			continue;
		err = choose_name(program, name, &program->sites[i].event);
		err = err ?: add_site(program, i, events_fd);
	}
	return err;
}

int probe_program__add_probes(struct probe_program *program)
{
	int events_fd, lock, err = owned_probes__start_watcher();
	char *name;

	if (err)
		return probe_program__error(program,
					    "cannot start the process that removes probes: %s",
					    strerror(-err));
	events_fd = probe_file__open(PF_FL_RW | (program->target.uprobe ? PF_FL_UPROBE : 0));
	if (events_fd < 0)
		return events_fd;

	err = -ENOMEM;
	lock = owned_probes__lock_names();
	if (asprintf(&name, "%s%s", program->pev.event, name_suffix(program)) >= 0) {
		err = add_sites(program, name, events_fd);
		free(name);
	}
	if (lock >= 0)
		close(lock);
	close(events_fd);
	return err;
}
