// SPDX-License-Identifier: GPL-2.0
/* For name-origins.c: a template whose return type is in another namespace, with an ABI tag. */
namespace other {
struct result {
	int pages;
};
}

namespace ns {
template <typename T>
[[gnu::noipa, gnu::abi_tag("v2")]] other::result fill(volatile T *pages)
{
	for (int i = 0; i < 20; i++)
		pages[i * 4096] = 1;
	return { 20 };
}
}

extern "C" void in_template(volatile char *pages)
{
	ns::fill<char>(pages);
}
