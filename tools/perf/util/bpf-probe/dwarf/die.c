// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "die.h"

bool die__number(Dwarf_Die *die, unsigned int attribute, Dwarf_Word *value)
{
	Dwarf_Attribute attr;

	return !dwarf_formudata(dwarf_attr_integrate(die, attribute, &attr), value);
}

bool die__reference(Dwarf_Die *die, unsigned int attribute, Dwarf_Die *target)
{
	Dwarf_Attribute attr;

	return dwarf_formref_die(dwarf_attr_integrate(die, attribute, &attr), target);
}

bool die__real_type(Dwarf_Die *die, Dwarf_Die *type)
{
	return die__reference(die, DW_AT_type, type) && !dwarf_peel_type(type, type);
}

Dwarf_Die die__origin(Dwarf_Die *die)
{
	Dwarf_Die origin = *die, next;
	Dwarf_Attribute attr;

	for (int depth = 0; depth < 8; depth++) {
		if (!dwarf_formref_die(dwarf_attr(&origin, DW_AT_abstract_origin, &attr), &next))
			break;
		origin = next;
	}
	return origin;
}

bool die__has_storage(Dwarf_Die *variable)
{
	return dwarf_hasattr_integrate(variable, DW_AT_location) ||
	       dwarf_hasattr_integrate(variable, DW_AT_const_value);
}

bool die__is_named(Dwarf_Die *die, const char *name)
{
	const char *own = dwarf_diename(die);

	return own && !strcmp(own, name);
}

bool die__is_signed(Dwarf_Die *type)
{
	Dwarf_Die underlying;
	Dwarf_Word encoding;

	if (dwarf_tag(type) == DW_TAG_enumeration_type && die__real_type(type, &underlying))
		type = &underlying;
	if (!die__number(type, DW_AT_encoding, &encoding))
		return false;

	switch (encoding) {
	case DW_ATE_signed:
	case DW_ATE_signed_char:
	case DW_ATE_signed_fixed:
		return true;
	default:
		return false;
	}
}
