// SPDX-License-Identifier: GPL-2.0
/* As layers.c, in the standard library's templates. */
#include <algorithm>
#include <cstdlib>
#include <ctime>
#include <map>
#include <string>
#include <vector>

namespace app {

template <typename T> struct index {
	std::map<std::string, T> by_name;

	__attribute__((noinline)) void add(T value)
	{
		by_name[std::to_string(value % 500) + " and a tail that is not short"] += value;
	}
};

static long next(long value)
{
	for (int i = 0; i < 4; i++)
		value = value * 48271 % 2147483647;
	return value;
}

__attribute__((noinline)) void order(std::vector<long> &values)
{
	for (auto &value : values)
		value = next(value);
	std::sort(values.begin(), values.end(), [](long a, long b) { return a > b; });
}

}

int main(int, char **argv)
{
	std::vector<long> values(2000);
	app::index<long> index;

	for (size_t i = 0; i < values.size(); i++)
		values[i] = i + 1;
	while (clock() < atol(argv[1]) * (CLOCKS_PER_SEC / 1000)) {
		app::order(values);
		for (int i = 0; i < 500; i++)
			index.add(values[i]);
	}
}
